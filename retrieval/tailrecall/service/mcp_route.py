"""MCP over streamable HTTP, at /mcp?workspace=NAME."""

import asyncio
from typing import TYPE_CHECKING, Any

from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from tailrecall.api import tools
from tailrecall.service.guard import refusal
from tailrecall.service.state import Service
from tailrecall.state.note import AGENT
from tailrecall_indexers.core import TailrecallError

if TYPE_CHECKING:
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager


class McpRoute:
    """Serves MCP. The SDK takes a second to import, so it is started by the first request."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._manager: asyncio.Future[StreamableHTTPSessionManager] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not Request(scope).query_params.get("workspace"):
            refused = refusal(422, "workspace: add ?workspace=NAME to the URL")
            return await refused(scope, receive, send)
        if self._manager is None:
            self._manager = asyncio.get_running_loop().create_future()
            self._task = asyncio.create_task(self._run(self._manager))
        return await (await asyncio.shield(self._manager)).handle_request(scope, receive, send)

    async def _run(self, started: "asyncio.Future[StreamableHTTPSessionManager]") -> None:
        try:
            manager = await asyncio.to_thread(self._build)
            async with manager.run():
                started.set_result(manager)
                await asyncio.Event().wait()
        except Exception as error:  # waiting requests get the error, and the next one tries again
            self._manager = None
            if not started.done():
                started.set_exception(TailrecallError(f"MCP cannot be served: {error}"))

    def _build(self) -> "StreamableHTTPSessionManager":
        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

        from tailrecall.hosts.mcp_server import build

        return StreamableHTTPSessionManager(build(self._call), json_response=True, stateless=True)

    def _call(self, request: Request, name: str, arguments: dict[str, Any], meta: object) -> str:
        workspace, writes = request.query_params["workspace"], tools.writes(name)
        memory = self._service.memory_for(
            request.scope["caller"], workspace, name if writes else None, {}
        )
        grant = request.scope["caller"].grant
        text = tools.run(memory, name, arguments, actor=grant.name if grant else AGENT)
        if writes:
            self._service.background.written(workspace)
        return text
