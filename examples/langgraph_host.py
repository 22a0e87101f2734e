"""Recall as a node of a LangGraph graph: `pip install langgraph langchain-openai`."""

import asyncio
import sys
from typing import Any
from uuid import uuid4

from langchain_core.messages import convert_to_openai_messages
from langchain_core.runnables import RunnableConfig
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from tailrecall import Memory, with_recall_async


async def chat(memory: Memory, prompts: list[str]) -> None:
    model = ChatOpenAI(model="gpt-5-mini")

    async def recall(state: MessagesState, config: RunnableConfig) -> dict[str, Any]:
        """Before the model it adds any pack, and after the model it archives the reply."""
        messages = convert_to_openai_messages(state["messages"])
        session = config["configurable"]["thread_id"]
        shown = await with_recall_async(memory, session, messages, timeout=10)
        return {"messages": shown[len(messages) :]}

    async def answer(state: MessagesState) -> dict[str, Any]:
        return {"messages": [await model.ainvoke(state["messages"])]}

    steps = [("recall", recall), ("answer", answer), ("archive", recall)]
    builder = StateGraph(MessagesState).add_sequence(steps).add_edge(START, "recall")
    graph = builder.compile(checkpointer=InMemorySaver())
    config: RunnableConfig = {"configurable": {"thread_id": uuid4().hex}}
    for prompt in prompts:
        state = await graph.ainvoke({"messages": [("user", prompt)]}, config)
        print(state["messages"][-1].text)


if __name__ == "__main__":
    with Memory.open(workspace="shop") as memory:
        asyncio.run(chat(memory, sys.argv[1:]))
