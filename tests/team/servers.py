"""Real PostgreSQL and S3-compatible servers on loopback."""

import json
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

from helpers import eventually, files_holding


def program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    if found := shutil.which(name) or (debian and debian[-1]):
        return Path(found).resolve()
    if os.environ.get("TAILRECALL_TEST_SERVERS") == "required":
        pytest.fail(f"{name} is not installed")
    pytest.skip(f"this test needs {name}, which is not installed")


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

    def tables_holding(self, url, text):
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute("CHECKPOINT")
            query = "SELECT oid FROM pg_database WHERE datname = current_database()"
            (oid,) = connection.execute(query).fetchone()
        return files_holding(f"{self._folder}/base/{oid}", text)

    def close(self):
        self.control("stop", "-m", "immediate")
        shutil.rmtree(self._folder)

    def _run(self, name, *arguments):
        command = [self._bin / name, "-D", self._folder, *arguments]
        subprocess.run(command, user=self._user, cwd="/", check=True, stdout=subprocess.DEVNULL)


@contextmanager
def seaweed(folder):
    """Yields the environment that reaches it. It has one bucket, `team`."""
    parts = ("master", "volume", "filer", "s3")
    names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    keys = {"accessKey": "team", "secretKey": uuid4().hex}
    identity = {"name": "team", "credentials": [keys], "actions": ["Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    options = ports | {
        "dir": folder,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 16,
        "volume.max": 30,
        "s3.config": folder / "s3.json",
        "s3.port.iceberg": 0,
    }
    command = [program("weed"), "server", "-s3", *(f"-{k}={v}" for k, v in options.items())]
    s3, filer = (f"http://127.0.0.1:{ports[f'{part}.port']}" for part in ("s3", "filer"))

    def has_bucket():
        try:
            made = httpx.put(f"{filer}/buckets/team/ready", content=b"1", trust_env=False)
            return made.is_success and httpx.get(f"{s3}/status", trust_env=False).is_success
        except httpx.TransportError:
            return False

    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log, cwd=folder, env={})
    try:
        eventually(has_bucket, 60)
        yield {
            "AWS_ENDPOINT": s3,
            "AWS_ALLOW_HTTP": "true",
            "AWS_REGION": "local",
            "AWS_ACCESS_KEY_ID": keys["accessKey"],
            "AWS_SECRET_ACCESS_KEY": keys["secretKey"],
        }
    finally:
        server.kill()
        server.wait()
