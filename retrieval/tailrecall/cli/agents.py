"""Tell a command that an agent runs in its shell from one that a person types."""

import os

# Environment variables that hosts set for the commands that they run. Those in _SESSIONS hold the
# session's id, and those in _MARKS only show that an agent is running the command.
_SESSIONS = (
    *("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "DSH_SESSION_ID", "QWEN_CODE_SESSION_ID"),
    *("PI_SESSION_ID", "COPILOT_AGENT_SESSION_ID"),
)
_MARKS = (
    *("CLAUDECODE", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "DSH_SHELL", "GEMINI_CLI"),
    *("QWEN_CODE", "OPENCODE", "PI_CODING_AGENT", "COPILOT_CLI", "CURSOR_AGENT", "AI_AGENT"),
)
VARIABLES = (*_SESSIONS, *_MARKS)


def agents_session() -> str | None:
    """Return the session of the agent that runs this command, or None if a person runs it.

    The result is "" for an agent whose session is not known.
    """
    if not any(map(os.environ.get, VARIABLES)):
        return None
    named = {os.environ[name] for name in _SESSIONS if os.environ.get(name)}
    return named.pop() if len(named) == 1 else ""  # one host may be running another
