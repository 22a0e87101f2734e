"""Begin a slow part of a search on a thread of its own."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

T = TypeVar("T")


def begun(work: Callable[[], T], *, daemon: bool) -> Future[T]:
    """An executor would refuse new work once a program's main thread has returned."""
    future = Future[T]()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # whoever asks for the result gets it
            future.set_exception(error)

    Thread(target=run, daemon=daemon).start()
    return future
