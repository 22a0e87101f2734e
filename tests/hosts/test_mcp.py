import json
import re
import sys

import anyio
import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from helpers import ROOT, said
from tailrecall.api import tools
from tailrecall.base.tokens import count_tokens

LONG = "".join(f"第{n}行 line {n} of the inventory\n" for n in range(2500))


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_the_official_client_recalls_pages_and_remembers(memory, store, request, transport):
    memory.add([said("Staging listens on 8417."), said(LONG, role="tool")])
    if transport == "stdio":
        arguments = ["-m", "tailrecall", "mcp", "--store", str(store), "--workspace", "shop"]
        server = StdioServerParameters(command=sys.executable, args=arguments)
    else:
        service = request.getfixturevalue("service")
        http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {service.token}"}, timeout=60, trust_env=False
        )
        server = streamable_http_client(f"{service.url}/mcp?workspace=shop", http_client=http)

    async def use():
        async with Client(server) as client:

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments)
                assert count_tokens(result.content[0].text) <= 4000
                return "failed: " * result.is_error + result.content[0].text

            listed = (await client.list_tools()).tools
            assert [tool.name for tool in listed] == list(tools.TOOLS)
            assert all(f"`{tool.name}`" in client.instructions for tool in listed)
            hints = {
                (t.annotations.destructive_hint, t.annotations.open_world_hint) for t in listed
            }
            assert hints == {(False, False)}
            assert "8417" in await call("recall", query="staging")
            assert "inventory" in await call("recall", query="inventory", budget=10**6)
            ref, offset, lines = memory.search("inventory")[0].ref, [0], []
            while offset:
                page = await call("read", ref=ref, offset=int(offset[0]))
                lines += re.findall(r"^> (.*)", page, re.MULTILINE)
                offset = re.findall(r"^More: offset (\d+)", page, re.MULTILINE)
            assert lines == LONG.splitlines()
            assert (await call("read", ref="nothing")).startswith("failed: no ref")
            assert (await call("recall")).startswith("failed: query")
            cited = memory.search("staging")[0].ref
            assert "unverified" in await call(
                "remember", text="The port is odd.", citations=[cited]
            )
            assert "unverified note" in await call("notes")
            assert "8417" in await call("expand", ref=memory.notes.list()[0].ref)
            assert (await client.list_tools()).tools == listed

    anyio.run(use)


def test_the_tools_file_is_made_from_the_table_of_operations():
    saved = ROOT / "retrieval/tailrecall/hosts/tools.json"
    assert json.loads(saved.read_text()) == tools.described(), "run `make tools`"
