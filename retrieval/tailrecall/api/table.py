"""The table of operations. Any module of this package that has `OPERATIONS` adds to it."""

from importlib import import_module
from pkgutil import iter_modules

from tailrecall import api
from tailrecall.api.operation import Operation

_USERS_OF_THE_TABLE = ("table", "tools", "slash")

BY_MODULE: list[list[Operation]] = [
    getattr(import_module(f"{api.__name__}.{module.name}"), "OPERATIONS", [])
    for module in iter_modules(api.__path__)
    if module.name not in _USERS_OF_THE_TABLE
]
OPERATIONS = {operation.name: operation for listed in BY_MODULE for operation in listed}
