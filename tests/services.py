"""Real services, forked from one process that has done their imports. That saves a second each."""

import multiprocessing
import os
import sys
from multiprocessing import forkserver
from pathlib import Path
from unittest.mock import patch

from helpers import eventually
from tailrecall.base import client
from tailrecall.cli.main import run

_context = multiprocessing.get_context("forkserver")


def _run(environment, function, *arguments):
    os.environ.clear()
    os.environ.update(environment)
    function(*arguments)


def forked(function, *arguments):
    """A process that calls the function, in the caller's environment."""
    _context.set_forkserver_preload(["preloaded"])
    with patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parent)):  # 3.11 passes on no path
        forkserver.ensure_running()
    process = _context.Process(
        target=_run, args=(dict(os.environ), function, *arguments), daemon=True
    )
    process.start()
    return process


def _serve(store):
    os.chdir(store)
    with (store / client.LOG).open("a") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    run(["serve"])


def start_service(store):
    forked(_serve, store)
    connected = eventually(lambda: client.running(store))
    connected.call("workspaces", {}, 60)
    return connected
