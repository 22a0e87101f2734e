"""One POST route for each operation, with a body made from its signature."""

import inspect
from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field, create_model

from tailrecall.api.operation import Json, Operation
from tailrecall.api.table import OPERATIONS
from tailrecall.search.scope import Filters
from tailrecall.service.guard import reply
from tailrecall.service.state import HttpCaller, Service
from tailrecall_indexers.core import ForbiddenError


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


def operation_routes(service: Service) -> APIRouter:
    router = APIRouter()
    for name, operation in OPERATIONS.items():
        endpoint = _endpoint(service, operation)
        endpoint.__annotations__["body"] = _body(operation)
        router.post(
            f"/v1/{name}",
            name=name,
            operation_id=name,
            description=operation.run.__doc__,
            include_in_schema=operation.public,
        )(endpoint)
    return router


def _body(operation: Operation) -> type[BaseModel]:
    name = operation.name
    fields: dict[str, Any] = {"workspace": (str, "default" if name == "workspaces" else ...)}
    text = "For an agent: its session, or an empty string. It then has an agent's authority."
    fields["agent_in"] = (str | None, Field(None, description=text))
    if operation.asks_sources:
        fields["sources"] = (bool, True)
    for parameter in list(inspect.signature(operation.run).parameters.values())[1:]:
        if parameter.kind is parameter.VAR_KEYWORD:
            fields |= dict.fromkeys(Filters.__annotations__, (str | None, None))
        else:
            default = ... if parameter.default is parameter.empty else parameter.default
            fields[parameter.name] = (parameter.annotation, default)
    return create_model(name.title(), __base__=Body, **fields)


def _endpoint(service: Service, operation: Operation) -> Callable[..., Response]:
    def endpoint(request: Request, body: Any) -> Response:
        caller, arguments = request.scope["caller"], dict(body)
        workspace = arguments.pop("workspace")
        if caller.grant and operation.name == "workspaces":
            workspace = caller.grant.workspaces[0]
        if caller.grant and arguments.get("regex"):
            raise ForbiddenError("only the store's owner may use a regular expression")
        if caller.grant and arguments.get("by_model") and not caller.grant.writes:
            raise ForbiddenError("a token that may only read cannot spend on the store's model")
        agent_in = arguments.pop("agent_in")
        if caller.grant and caller.grant.agent:
            if operation.for_persons:
                raise ForbiddenError(f"{operation.name} is for a person, not for an agent's token")
            # An agent's token may name its session only to write a note. Otherwise it could read an
            # isolated session by claiming to be that session's agent.
            agent_in = agent_in if operation.name == "remember" else None
        write = operation.name if operation.writes else None
        memory = service.memory_for(caller, workspace, write, arguments)
        if not arguments.pop("sources", True):
            memory = memory.using(sources=())
        result = operation.call(memory, agent_in, arguments)
        if operation.writes:
            service.background.written(workspace)
        return reply(_within_reach(result, caller))

    return endpoint


def _within_reach(result: Json, caller: HttpCaller) -> Json:
    """Remove from a reply what it says about workspaces that the caller's token does not reach.

    Only `workspaces` and `status` report on more than the workspace that the request named.
    """
    if not caller.grant or "workspaces" not in result:
        return result
    counts = {name: count for name, count in result["workspaces"].items() if caller.reaches(name)}
    if "store" in result:
        result = result | {"store": "", "refused": {}, "events": sum(counts.values())}
    return result | {"workspaces": counts}
