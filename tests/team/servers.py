"""Real PostgreSQL and S3-compatible servers on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import httpx
import psycopg
import pytest

from helpers import eventually


def program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    if found := shutil.which(name) or (debian and debian[-1]):
        return Path(found).resolve()
    if os.environ.get("TAILRECALL_TEST_SERVERS") == "required":
        pytest.fail(f"{name} is not installed")
    pytest.skip(f"the team tests need {name}, which is not installed")


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


class Postgres:
    def __init__(self):
        self._bin = program("initdb").parent
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        self._folder = tempfile.mkdtemp(prefix="tailrecall-pg-")
        (self._port,) = free_ports(1)
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "-U", "team", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        self.control("start")

    def control(self, *action):
        options = f"-p {self._port} -h 127.0.0.1 -k {self._folder}"
        self._run("pg_ctl", "-w", "-l", f"{self._folder}/log", "-o", options, *action)

    def new_database(self):
        url, name = f"postgresql://team@127.0.0.1:{self._port}", f"t{uuid4().hex}"
        with psycopg.connect(f"{url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{url}/{name}"

    def close(self):
        self.control("stop", "-m", "immediate")
        shutil.rmtree(self._folder)

    def _run(self, name, *arguments):
        command = [self._bin / name, "-D", self._folder, *arguments]
        subprocess.run(command, user=self._user, cwd="/", check=True, stdout=subprocess.DEVNULL)


@contextmanager
def seaweed(folder):
    """Yields the environment that reaches it. It has one bucket, `team`."""
    parts = [
        f"{part}.port{kind}"
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    ]
    ports = dict(zip(parts, free_ports(len(parts)), strict=True))
    command = [
        program("weed"),
        "server",
        "-s3",
        f"-dir={folder}",
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
    ]
    command += [
        "-master.volumeSizeLimitMB=16",
        "-volume.max=30",
        "-master.telemetry=false",
        "-s3.port.iceberg=0",
    ]
    command += [f"-{name}={port}" for name, port in ports.items()]
    url = f"http://127.0.0.1:{ports['s3.port']}"

    def has_bucket():
        try:
            httpx.put(f"{url}/team", trust_env=False)
            return httpx.put(f"{url}/team/ready", content=b"1", trust_env=False).is_success
        except httpx.TransportError:
            return False

    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log, cwd=folder, env={})
    try:
        eventually(has_bucket, 120)
        yield {
            "AWS_ENDPOINT": url,
            "AWS_ALLOW_HTTP": "true",
            "AWS_REGION": "local",
            "AWS_ACCESS_KEY_ID": "any",
            "AWS_SECRET_ACCESS_KEY": "any",
        }
    finally:
        server.kill()
        server.wait()
