"""The hosts that tailrecall knows.

Hooks import this module and must start quickly, so each host is imported only when it is asked for.
"""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tailrecall.hosts.host import Host

NAMES = ("dsh", "claude-code", "codex", "gemini-cli", "qwen-code", "opencode", "pi", "copilot-cli")
ONLY_READ = ("cline", "aider")


def host(name: str) -> "Host":
    """The `HOST` of the module with that name."""
    found: Host = import_module(f"{__name__}.{name.replace('-', '_')}").HOST
    return found
