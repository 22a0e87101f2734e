"""A PostgreSQL connection that gives up on a server that is there and does not answer."""

import time
from typing import Any

import psycopg
from psycopg.abc import RV, PQGen

PING_SECONDS = 5


class ImpatientConnection(psycopg.Connection[Any]):
    """A connection that fails once the server has been silent for `patience` seconds.

    TCP's keepalives detect a dead server, but not a frozen one. Each user of the connection sets
    its own `patience`.
    """

    patience: float = PING_SECONDS

    def wait(self, gen: PQGen[RV], *arguments: Any, **options: Any) -> RV:
        try:
            return super().wait(self._limited(gen), *arguments, **options)
        except TimeoutError:
            self.close()  # its exchange is half done
            raise psycopg.OperationalError(f"no answer within {self.patience:g} s") from None

    def _limited(self, gen: PQGen[RV]) -> PQGen[RV]:
        """Drive psycopg's exchange `gen`, and raise `TimeoutError` if the server stays silent.

        This works because psycopg resumes the generator several times a second, whether or not the
        socket is ready.
        """
        heard = time.monotonic()
        try:
            wanted = next(gen)
            while True:
                if ready := (yield wanted):
                    heard = time.monotonic()
                elif time.monotonic() - heard > self.patience:
                    raise TimeoutError
                wanted = gen.send(ready)
        except StopIteration as end:
            result: RV = end.value
            return result
