"""Describe the service in OpenAPI, from the table of operations."""

from functools import cache
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import BaseModel, ConfigDict, create_model

from tailrecall.api import shapes
from tailrecall.api.table import OPERATIONS

_NAMED = {"Event": shapes.EVENT, "Excerpt": shapes.EXCERPT, "Note": shapes.NOTE, "Hit": shapes.HIT}
_ERRORS = {
    400: "The body cannot be read",
    401: "No valid token",
    403: "A foreign Host or Origin, or a token that does not reach so far",
    404: "No such ref, note or session",
    409: "The note was changed elsewhere, or a receipt is outstanding",
    413: "Something is past its limit",
    422: "A bad field or number, which the message names",
    503: "The store cannot be reached or written",
}


class Error(BaseModel):
    error: str
    kind: str


class Health(BaseModel):
    status: str
    version: str


def describe(app: FastAPI) -> dict[str, Any]:
    """Return the OpenAPI document. The replies' models are built here, as only it needs them."""
    described = get_openapi(title=app.title, version=app.version, routes=app.routes)
    replies = FastAPI()
    errors: Any = {code: {"model": Error, "description": text} for code, text in _ERRORS.items()}
    for name, operation in OPERATIONS.items():
        if operation.public:
            model = _model(f"{name.title().replace('_', '')}Reply", operation.reply)
            replies.post(f"/v1/{name}", response_model=model, responses=errors)(_nothing)
    failing: Any = {503: {"model": Health, "description": _ERRORS[503]}}
    replies.get("/health", response_model=Health, responses=failing)(_nothing)
    reply_document = replies.openapi()
    for path, methods in reply_document["paths"].items():
        for method, route in methods.items():
            described["paths"][path][method]["responses"] = route["responses"]
    described["paths"]["/health"]["get"]["security"] = []
    schemas = described["components"]["schemas"] | reply_document["components"]["schemas"]
    own = {name: schema for name, schema in schemas.items() if not name.endswith("ValidationError")}
    schemes = {"token": {"type": "http", "scheme": "bearer"}}
    components = {"schemas": own, "securitySchemes": schemes}
    return described | {"components": components, "security": [{"token": []}]}


def _model(name: str, shape: Any) -> Any:
    if isinstance(shape, list):
        return list[_model(name, shape[0])]  # type: ignore[misc]
    if isinstance(shape, shapes.OrNull):
        return _model(name, shape.shape) | None
    if not isinstance(shape, dict):
        return shape
    shared = next((known for known, candidate in _NAMED.items() if candidate is shape), None)
    return _shared_model(shared) if shared else _object(name, shape)


@cache
def _shared_model(name: str) -> Any:
    return _object(name, _NAMED[name])


def _object(name: str, shape: dict[str, Any]) -> Any:
    fields: dict[str, Any] = {}
    for field, kind in shape.items():
        plain = field.removesuffix("?")
        fields[plain] = _model(name + plain.title(), kind), ... if plain == field else None
    return create_model(name, __config__=ConfigDict(extra="forbid"), **fields)


def _nothing() -> None:
    pass
