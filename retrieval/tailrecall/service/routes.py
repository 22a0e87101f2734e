"""One POST route for each operation, with a body made from its signature."""

import inspect
from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, create_model

from tailrecall.operations import READING, WRITING, Operation
from tailrecall.operations.shapes import Json
from tailrecall.ranking.scope import Filters
from tailrecall.service.guard import reply
from tailrecall.service.state import Caller, ForbiddenError, Service

_ASKING = ("search", "recall", "read", "step")
_PAGES_OWN = ("around",)


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


def operation_routes(service: Service) -> APIRouter:
    router = APIRouter()
    for operation in READING + WRITING:
        endpoint = _endpoint(service, operation)
        endpoint.__annotations__["body"] = _body(operation)
        name = operation.__name__
        router.post(
            f"/v1/{name}",
            name=name,
            operation_id=name,
            description=operation.__doc__,
            include_in_schema=name not in _PAGES_OWN,
        )(endpoint)
    return router


def _body(operation: Operation) -> type[BaseModel]:
    name = operation.__name__
    fields: dict[str, Any] = {"workspace": (str, "default" if name == "workspaces" else ...)}
    if name in _ASKING:
        fields["sources"] = (bool, True)
    for each in list(inspect.signature(operation).parameters.values())[1:]:
        if each.kind is each.VAR_KEYWORD:
            fields |= dict.fromkeys(Filters.__annotations__, (str | None, None))
        else:
            fields[each.name] = (
                each.annotation,
                ... if each.default is each.empty else each.default,
            )
    return create_model(name.title(), __base__=Body, **fields)


def _endpoint(service: Service, operation: Operation) -> Callable[..., Response]:
    writes = operation in WRITING

    def endpoint(request: Request, body: Any) -> Response:
        caller, arguments = request.scope["caller"], dict(body)
        workspace = arguments.pop("workspace")
        if caller.grant and operation.__name__ == "workspaces":
            workspace = caller.grant.workspaces[0]
        if caller.grant and arguments.get("regex"):
            raise ForbiddenError("only the store's owner may use a regular expression")
        memory = service.memory_for(caller, workspace, writes=writes)
        if not arguments.pop("sources", True):
            memory = memory.using(sources=())
        result = operation(memory, **arguments)
        if writes:
            service.background.written(workspace)
        return reply(_within_reach(result, caller))

    return endpoint


def _within_reach(result: Json, caller: Caller) -> Json:
    """Only `workspaces` and `status` look beyond the workspace that was named."""
    if not caller.grant or "workspaces" not in result:
        return result
    counts = {name: count for name, count in result["workspaces"].items() if caller.reaches(name)}
    store = {"store": "", "events": sum(counts.values())} if "store" in result else {}
    return result | store | {"workspaces": counts}
