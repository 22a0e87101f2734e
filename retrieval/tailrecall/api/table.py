"""The table of operations. Each module lists its own, with their tools and slash words."""

from tailrecall.api import ask, cooling, govern, lessons, live, look, notes, page, work

MODULES = (ask, look, live, notes, lessons, govern, cooling, work, page)
OPERATIONS = {operation.name: operation for module in MODULES for operation in module.OPERATIONS}
