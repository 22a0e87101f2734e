"""Trajectories in the Agent Trajectory Interchange Format."""

from collections.abc import Iterator

from tailrecall_indexers.logs.reader import Item, Json, Reader, text_of


class Atif(Reader):
    format = "atif"
    named_by_file = reads_documents = True

    @staticmethod
    def recognises(record: Json) -> bool:
        return "step_id" in record and "source" in record

    def read(self, record: Json, line: int) -> Iterator[Item]:
        if "document" in record:
            self.state.session = record["document"].get("session_id") or self.state.session
            return
        if record["source"] == "system":
            return
        id, calls = str(record["step_id"]), record.get("tool_calls") or []
        self.set_time(record.get("timestamp"))
        said = text_of(record.get("message"))
        yield from self.message(id, "user" if record["source"] == "user" else "assistant", said)
        for position, call in enumerate(calls):
            tool, arguments = call["function_name"], call.get("arguments")
            yield from self.call(f"{id}/call{position}", call["tool_call_id"], tool, arguments)
        for position, result in enumerate((record.get("observation") or {}).get("results") or []):
            # Without a call id, results answer the step's calls in order.
            in_order = calls[position]["tool_call_id"] if position < len(calls) else ""
            call_id = result.get("source_call_id") or in_order
            text = text_of(result.get("content"))
            yield from self.result(f"{id}/result{position}", call_id, text)
