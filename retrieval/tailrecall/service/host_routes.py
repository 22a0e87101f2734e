"""The routes for tailrecall's own hooks, plugin, MCP server and page. Any version may change them.

They are left out of the OpenAPI description.
"""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from tailrecall.api import tools
from tailrecall.base import wire
from tailrecall.hosts import dsh_requests as dsh
from tailrecall.hosts import hook_events, known
from tailrecall.service.guard import reply
from tailrecall.service.routes import Body
from tailrecall.service.state import Service
from tailrecall_indexers.core import ForbiddenError


class ToolCall(Body):
    workspace: str
    name: str
    arguments: dict[str, Any]
    meta: dict[str, Any]


class Place(Body):
    folder: str


class SignIn(Body):
    code: str


def _answer_hook(service: Service, event: hook_events.HookEvent, deadline: float) -> Any:
    memory, terminals = service.memory(), service.terminals
    if event.is_idle:
        return None
    if event.is_at_call:
        return hook_events.answer_call(memory, event, deadline, terminals.workspace(event))
    answer = hook_events.answer(memory, event, deadline, terminals.cleared_for(event))
    terminals.seen(event, answer.workspace)
    if answer.workspace:
        ended = event.session if event.moment == "SessionEnd" else None
        service.background.written(answer.workspace, ended=ended)
        if event.transcript and event.moment != "UserPromptSubmit":
            service.background.read_again(event.transcript)
    return answer.output


def host_routes(service: Service) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get(wire.HELLO)
    async def hello(request: Request, challenge: str, page: bool = False) -> Response:
        port = request.scope["server"][1]
        proof = service.proof(challenge, port, for_page=page)
        return Response(proof, headers={"x-tailrecall-port": str(port)})

    @router.post("/v1/hook/{host}")
    async def hook(request: Request, host: str, deadline: float) -> Response:
        """Answer a hook. The body is its raw input, and the reply is its raw output."""
        request.scope["caller"].must_own()  # the hook's input names a file on this machine
        event = hook_events.parse(host, await request.body())
        output = await run_in_threadpool(_answer_hook, service, event, deadline)
        written = output and known.host(host).write_output(output, event.given)
        return reply(written) if written else Response()

    @router.post("/v1/dsh")
    def harness(request: Request, body: dsh.Call) -> Response:
        request.scope["caller"].must_own()
        store = service.memory()
        memory = store.using(store.workspace_for(body.header.cwd), actor="dsh")
        result = dsh.answer(memory, body, service.background.ended)
        service.background.written(memory.workspace, ended=body.header.id if body.ended else None)
        return reply(result)

    @router.post("/v1/workspace-of")
    def workspace_of(request: Request, body: Place) -> Response:
        request.scope["caller"].must_own()
        if (store := service.memory()).excludes(body.folder):
            raise ForbiddenError(dsh.EXCLUDED)
        return reply({"workspace": store.workspace_for(body.folder)})

    @router.post("/v1/tool")
    def tool(request: Request, body: ToolCall) -> Response:
        request.scope["caller"].must_own()
        caller = service.terminals.caller(body.meta)
        memory = service.memory().using((caller and caller.workspace) or body.workspace)
        if caller and caller.transcript and Path(caller.transcript).is_file():
            memory.ingest(caller.transcript, route=True)  # a note may quote the latest prompt
        text = tools.run(memory, body.name, body.arguments, caller.name if caller else "")
        service.background.written(memory.workspace)
        return reply({"text": text})

    @router.post("/v1/sign-in-code")
    def sign_in_code(request: Request) -> Response:
        request.scope["caller"].must_own()
        return reply({"code": service.new_code()})

    @router.post("/v1/sign-in")
    def sign_in(body: SignIn) -> Response:
        return reply({"token": service.redeem(body.code), "key": service.page_key})

    @router.post("/v1/latency")
    def latency(request: Request) -> Response:
        request.scope["caller"].must_own()
        return reply(service.metrics.latency())

    return router
