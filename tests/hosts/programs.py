"""Set up each real host, in a scratch home, to talk to a scripted model and to nothing else."""

import json
import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

PROGRAMS = os.environ.get("TAILRECALL_TEST_HOSTS")


@dataclass
class Program:
    command: list[str]  # the prompt comes after it
    resuming: list[str]  # the same, to go on with the last session
    shell: Callable  # makes the model's call that runs a command
    recall: str  # what the model knows that tool as
    environment: dict = field(default_factory=dict)

    def run(self, project, *words, resume=False):
        self.call(project, *(self.resuming if resume else self.command)[1:], *words)

    def call(self, project, *words):
        program = self.command[0]
        given = {name: os.environ[name] for name in ("PATH", "HOME")} | self.environment
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "timeout": 180}
        done = subprocess.run([Path(PROGRAMS, program), *words], cwd=project, env=given, **options)
        assert done.returncode == 0, done.stdout + done.stderr


def _write(path, settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(settings, indent=2))


def claude_code(home, model, plugins=False):
    environment = {
        "ANTHROPIC_BASE_URL": model.url,
        "ANTHROPIC_API_KEY": "any",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_ENTRYPOINT": "sdk-ts",  # as when a person types in an editor
        "CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "60000",  # or a slow machine's tools come too late
    }
    return Program(
        ["claude", "--allowedTools=Bash", "-p"],
        ["claude", "--allowedTools=Bash", "-p", "--continue"],
        lambda command: ("Bash", {"command": command}),
        "mcp__tailrecall__recall",
        environment,
    )


def codex(home, model, plugins=False):
    """The model's name is a real one, since that decides whether Codex uses code mode."""
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(
        'model = "gpt-6-sol"\nmodel_provider = "local"\ncheck_for_update_on_startup = false\n'
        f"[analytics]\nenabled = false\n[features]\nplugins = {json.dumps(plugins)}\n"
        f'[model_providers.local]\nname = "local"\nbase_url = "{model.url}/v1"\n'
    )
    # The hooks are the ones that this test installs, and nobody is there to trust them in /hooks.
    command = ["codex", "exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"]
    command += ["--sandbox", "workspace-write"]  # a read-only one leaves its shell no store to open
    # Otherwise Codex sends its first request without waiting for an MCP server to start.
    command += [] if plugins else ["-c", "mcp_servers.tailrecall.required=true"]
    return Program(
        command,
        [*command, "resume", "--last"],
        lambda command: ("exec", f"text(await tools.exec_command({{cmd: {command!r}}}))"),
        "mcp__tailrecall",
        {
            "CODEX_INTERNAL_ORIGINATOR_OVERRIDE": "codex_vscode",  # as when a person types
            "HTTPS_PROXY": model.url,  # with plugins on, it would fetch its maker's list of them
        },
    )


_QUIET = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
}


def gemini_cli(home, model, plugins=False):
    security = {"auth": {"selectedType": "gemini-api-key"}}
    _write(home / ".gemini/settings.json", _QUIET | {"security": security})
    command = ["gemini", "-m", "gemini-2.5-pro", "--yolo"]
    return Program(
        [*command, "-p"],
        [*command, "--resume", "latest", "-p"],
        lambda command: ("run_shell_command", {"command": command}),
        "mcp_tailrecall_recall",
        {
            "GEMINI_API_KEY": "any",
            "GOOGLE_GEMINI_BASE_URL": model.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",  # as its user says when first asked
        },
    )


def qwen_code(home, model):
    security = {"auth": {"selectedType": "openai"}}
    memory = {"enableManagedAutoMemory": False}  # it would take the script's replies for itself
    _write(home / ".qwen/settings.json", _QUIET | {"security": security, "memory": memory})
    # On a busy machine, it loses the output of a command that ends at once.
    (lingering := home / "linger.sh").write_text(
        "case $BASH_EXECUTION_STRING in *hook*) ;; *) sleep 0.3; trap 'sleep 0.3' EXIT; esac\n"
    )
    endpoint = {"OPENAI_API_KEY": "any", "OPENAI_BASE_URL": f"{model.url}/v1"}
    return Program(
        ["qwen", "--yolo", "-p"],
        ["qwen", "--yolo", "--continue", "-p"],
        lambda command: ("run_shell_command", {"command": command}),
        "mcp__tailrecall__recall",
        endpoint | {"OPENAI_MODEL": "scripted", "BASH_ENV": str(lingering)},
    )


def opencode(home, model):
    options = {"baseURL": f"{model.url}/v1", "apiKey": "any"}
    local = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"scripted": {}}}
    settings = {"model": "local/scripted", "autoupdate": False, "provider": {"local": local}}
    _write(home / ".config/opencode/opencode.json", settings)
    switches = ("MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE")
    return Program(
        ["opencode", "run"],
        ["opencode", "run", "--continue"],
        lambda command: ("bash", {"command": command, "description": "A command"}),
        "tailrecall_recall",
        {f"OPENCODE_DISABLE_{name}": "1" for name in switches} | {"npm_config_offline": "true"},
    )


def pi(home, model):
    local = {"baseUrl": f"{model.url}/v1", "api": "openai-completions", "apiKey": "any"}
    local["models"] = [{"id": "scripted"}]
    _write(home / ".pi/agent/models.json", {"providers": {"local": local}})
    command = ["pi", "--model", "local/scripted"]
    return Program(
        [*command, "-p"],
        [*command, "--continue", "-p"],
        lambda command: ("bash", {"command": command}),
        "mcp__tailrecall__recall",
        {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"},
    )


def copilot_cli(home, model):
    provider = {"COPILOT_PROVIDER_BASE_URL": f"{model.url}/v1", "COPILOT_MODEL": "scripted"}
    return Program(
        ["copilot", "--allow-all", "-p"],
        ["copilot", "--allow-all", "--continue", "-p"],
        lambda command: ("bash", {"command": command, "description": "A command"}),
        "tailrecall-recall",
        provider | {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false"},
    )


SETUPS = {
    "claude-code": claude_code,
    "codex": codex,
    "gemini-cli": gemini_cli,
    "qwen-code": qwen_code,
    "opencode": opencode,
    "pi": pi,
    "copilot-cli": copilot_cli,
}
