"""A chat loop with recall. Run it as it is: the model here is a stand-in that echoes."""

from tempfile import TemporaryDirectory
from typing import Any

from tailrecall import Memory, with_recall


def ask_model(messages: list[dict[str, Any]]) -> str:
    """Put your provider's call here."""
    return f"(a reply to {len(messages)} messages)"


def chat(memory: Memory, session: str, prompts: list[str]) -> None:
    messages: list[dict[str, Any]] = [{"role": "system", "content": "You help with a web shop."}]
    for prompt in prompts:
        messages.append({"role": "user", "content": prompt})
        messages = with_recall(memory, session, messages)
        print(f"--- {session} sends, at the tail:\n{messages[-1]['content']}")
        messages.append({"role": "assistant", "content": ask_model(messages)})
    with_recall(memory, session, messages)  # archives the last reply


with TemporaryDirectory() as store, Memory.open(store, workspace="shop") as memory:
    chat(memory, "monday", ["The staging server listens on port 8417."])
    chat(memory, "tuesday", ["Which port does the staging server listen on?"])
