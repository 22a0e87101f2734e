"""Gemini CLI: hooks, and an MCP server."""

from pathlib import Path

from tailrecall.hosts import editors
from tailrecall.hosts.host import Host, moved
from tailrecall_indexers.logs import logs_under

# PreCompress comes before every request, whether or not anything is compressed, so the log tells.
_HOOKS = dict.fromkeys(("SessionStart", "BeforeAgent", "AfterAgent", "SessionEnd"), "") | {
    "AfterTool": "^(?:run_shell_command|read_file|replace|write_file)$"
}
_EDITOR = editors.together(
    editors.json_hooks(_HOOKS, editors.as_line_that_cannot_fail), editors.json_server
)

HOST = Host(
    "gemini-cli",
    program="gemini",
    find_home=lambda: moved("GEMINI_CLI_HOME", Path.home()) / ".gemini",
    find_logs=lambda home: [log for chats in home.glob("tmp/*/chats") for log in logs_under(chats)],
    settings_files=lambda home: {home / "settings.json": _EDITOR},
    hook_names={
        "BeforeAgent": "UserPromptSubmit",
        "AfterAgent": "Stop",
        "AfterTool": "PostToolUse",
    },
    # It would put that before the first prompt, and drop both when the session is resumed.
    keeps_opening=False,
    escapes_brackets=True,
)
