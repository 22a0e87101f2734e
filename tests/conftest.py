import json
import os
import signal
from contextlib import closing, suppress

import pytest
from hypothesis import settings
from servers import Postgres

from scripted_model import ScriptedModel
from services import start_service
from tailrecall import Memory
from tailrecall.base.settings import Settings
from tailrecall.cli import agents
from tailrecall.cli.main import run
from tailrecall_indexers.core import cache_folder
from tailrecall_indexers.models import prepared

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Models are shared with the developer's cache; everything else a test touches is its own.
os.environ["TAILRECALL_CACHE"] = str(cache_folder())
os.environ.setdefault("HF_HOME", os.path.expanduser("~/.cache/huggingface"))  # noqa: PTH111


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("TAILRECALL_STORE", str(tmp_path / "store"))
    for name in (
        "DSH_HOME",
        "CLAUDE_CONFIG_DIR",
        "CODEX_HOME",
        "GEMINI_CLI_HOME",
        "QWEN_HOME",
        "QWEN_RUNTIME_DIR",
        "PI_CODING_AGENT_DIR",
        "PI_CODING_AGENT_SESSION_DIR",
        "OPENCODE_DB",
        "COPILOT_HOME",
        "CLINE_DIR",
        "CLINE_DATA_DIR",
        "CLINE_SESSION_DATA_DIR",
        "AIDER_CHAT_HISTORY_FILE",
        "XDG_CONFIG_HOME",
        "XDG_DATA_HOME",
        "TAILRECALL_REPLICA",
        *agents.VARIABLES,  # an agent may be running the tests
    ):
        monkeypatch.delenv(name, raising=False)
    return home


@pytest.fixture
def store(tmp_path):
    """A store that runs on words alone."""
    folder = tmp_path / "store"
    folder.mkdir()
    (folder / "settings.toml").write_text('model = ""\n')
    return folder


@pytest.fixture
def memory(store):
    with Memory.open(store, "shop") as opened:
        yield opened


@pytest.fixture(scope="session")
def model():
    return prepared.prepare(Settings().model, "embedding")


@pytest.fixture
def full_memory(tmp_path, model):
    """A store with the real default model."""
    with Memory.open(tmp_path / "full", "shop") as opened:
        yield opened


@pytest.fixture(autouse=True)
def no_service_left(tmp_path):
    yield
    for address in tmp_path.glob("*/service.json"):
        with suppress(OSError, ValueError):
            os.kill(json.loads(address.read_text())["pid"], signal.SIGKILL)


@pytest.fixture
def service(store):
    """A real service process on that store."""
    return start_service(store)


@pytest.fixture(scope="session")
def postgres():
    with closing(Postgres()) as server:
        yield server


@pytest.fixture
def model_server():
    with ScriptedModel() as server:
        yield server


@pytest.fixture
def cli(store, capsys):
    def call(*argv):
        status = run([str(each) for each in argv])
        return (status, *capsys.readouterr())

    return call
