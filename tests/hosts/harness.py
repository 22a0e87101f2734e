"""The real DeepSeek Harness, in a scratch home and a cleared environment."""

import json
import os
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from deepseek_harness import DeepSeekHarness

OFFLINE = [
    *("session-telemetry-otel", "session-log-deepseek", "plugin-package-inventory-deepseek"),
    *("deepseek-account", "llm-deepseek-account", "web-search-deepseek", "web-deepseek-api"),
    *("web-fetch-http", "tool-web"),
]


class Harness:
    def __init__(self, home, project, model):
        self.home, self.project, self.model = home, project, model
        self.said = home / "said.jsonl"

    @contextmanager
    def running(self, *patches, model="deepseek-flash"):
        driver = {"id": "driver", "name": str(Path(__file__).with_name("driver.mjs"))}
        rows = [{"id": id, "disabled": True} for id in OFFLINE]
        rows += [{"insert": [driver | {"config": {"said": str(self.said)}}]}, *patches]
        (self.home / "patch.json").write_text(json.dumps(rows))
        kept = {name: os.environ[name] for name in ("PATH", "HOME", "TAILRECALL_CACHE")}
        self._dsh = DeepSeekHarness(
            dsh_home=str(self.home / ".dsh"),
            cwd=str(self.project),
            base_url=self.model.url,
            api_key="any",
            model=model,
            patches=(str(self.home / "patch.json"),),
            env={"DSH_TELEMETRY_DISABLED": "1"},
            initialize_timeout_seconds=120,
        )
        try:
            with patch.dict(os.environ, kept, clear=True):
                self._dsh.start()
            yield self._dsh
        finally:
            self._dsh.close()

    def turn(self, session, prompt, *replies):
        """The requests that the turn made."""
        start = len(self.model.requests)
        self.model.script.extend(replies)
        assert self._dsh.run(prompt, session_id=session).finish_reason == "completed"
        return self.model.requests[start:]

    def slash(self, session, line):
        self._dsh.run(line, session_id=session)
        return json.loads(self.said.read_text().splitlines()[-1])["text"]


def bash(command):
    return "bash", {"command": command, "description": "Run it"}


def blocks(request):
    """The host merges adjacent messages of one role, so blocks are what can be compared."""
    return [json.dumps(block) for each in request["messages"] for block in each["content"]]


def keeps_prefix(earlier, later):
    same = all(json.dumps(earlier[name]) == json.dumps(later[name]) for name in ("system", "tools"))
    count = len(earlier["messages"])
    return same and json.dumps(later["messages"][:count]) == json.dumps(earlier["messages"])


def packs(request):
    texts = (json.loads(block).get("text", "") for block in blocks(request))
    return [text for text in texts if text.startswith("<tailrecall>")]
