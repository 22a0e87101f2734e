"""Recall for an agent of the OpenAI Agents SDK: `pip install openai-agents`."""

import asyncio
import sys
from typing import Any
from uuid import uuid4

from agents import Agent, Runner

from tailrecall import Memory, with_recall_async


async def chat(memory: Memory, prompts: list[str]) -> None:
    agent = Agent(name="Helper", instructions="You help with a web shop.")
    session, items = uuid4().hex, list[Any]()
    for prompt in prompts:
        items.append({"role": "user", "content": prompt})
        result = await Runner.run(
            agent, await with_recall_async(memory, session, items, timeout=10)
        )
        items = result.to_input_list()  # it keeps the pack, so the prompt cache holds
        print(result.final_output)
    await with_recall_async(memory, session, items)  # archives the last reply


if __name__ == "__main__":
    with Memory.open(workspace="shop") as memory:
        asyncio.run(chat(memory, sys.argv[1:]))
