"""The web page in Chromium, for benchmarks that time it or run beside it."""

import json
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

from benchmarks.corpus import PROJECT
from tailrecall.base import client


@contextmanager
def open_page(store: Path) -> Iterator[Callable[..., float]]:
    """Gives a function that shows a view, and returns the milliseconds until its last reply."""
    command = ["ui", "--no-browser", "--json", "--store", str(store), "--workspace", PROJECT]
    url = json.loads(subprocess.check_output([*client.own_command(), *command]))["url"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(url, wait_until="networkidle")
        waiting, replies = set[object](), list[float]()
        page.on("request", lambda sent: waiting.add(sent))
        page.on("requestfinished", lambda sent: replies.append(time.perf_counter()))
        page.on("requestfinished", lambda sent: waiting.discard(sent))

        def show(view: str, **parameters: str) -> float:
            started = time.perf_counter()
            address = f"{view}?{urlencode({'workspace': PROJECT, **parameters})}"
            page.evaluate("(address) => { location.hash = address }", address)
            while waiting or time.perf_counter() - max([started, *replies]) < 0.3:
                page.wait_for_timeout(20)
            return (max([started, *replies]) - started) * 1000

        yield show
