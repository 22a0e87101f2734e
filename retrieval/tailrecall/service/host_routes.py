"""What our own hooks, plugin, MCP server and page call. These change with the version."""

from typing import Any

from fastapi import APIRouter, Request, Response

from tailrecall.api import tools
from tailrecall.hosts import dsh_requests as dsh
from tailrecall.hosts import hook_events
from tailrecall.service.guard import reply
from tailrecall.service.routes import Body
from tailrecall.service.state import Service


class HookCall(Body):
    host: str
    payload: dict[str, Any]
    deadline: float


class ToolCall(Body):
    workspace: str
    name: str
    arguments: dict[str, Any]


class SignIn(Body):
    code: str


def host_routes(service: Service) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.post("/v1/hook")
    def hook(request: Request, body: HookCall) -> Response:
        request.scope["caller"].must_own()  # it names a file on this machine
        event = hook_events.parse(body.host, body.payload)
        answer = hook_events.answer(service.memory(), event, body.deadline)
        if not answer.workspace:
            return reply({"output": None})
        service.background.written(answer.workspace, ended=event.name == "SessionEnd")
        if event.transcript and event.name != "UserPromptSubmit":
            service.background.read_again(event.transcript)
        return reply({"output": answer.output})

    @router.post("/v1/dsh")
    def harness(request: Request, body: dsh.Call) -> Response:
        request.scope["caller"].must_own()
        store = service.memory()
        memory = store.using(store.workspace_for(body.header.cwd), actor="dsh")
        result = dsh.answer(memory, body)
        service.background.written(memory.workspace, ended=body.ended)
        return reply(result)

    @router.post("/v1/tool")
    def tool(request: Request, body: ToolCall) -> Response:
        request.scope["caller"].must_own()
        text = tools.run(service.memory().using(body.workspace), body.name, body.arguments)
        service.background.written(body.workspace)
        return reply({"text": text})

    @router.post("/v1/sign-in-code")
    def sign_in_code(request: Request) -> Response:
        request.scope["caller"].must_own()
        return reply({"code": service.new_code()})

    @router.post("/v1/sign-in")
    def sign_in(body: SignIn) -> Response:
        return reply({"token": service.redeem(body.code)})

    @router.post("/v1/latency")
    def latency(request: Request) -> Response:
        request.scope["caller"].must_own()
        return reply(service.metrics.latency())

    return router
