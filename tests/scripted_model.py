"""A model on loopback that follows a script, and keeps the requests that it was sent."""

import json
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4


class ScriptedModel(ThreadingHTTPServer):
    """A reply is a text, a (tool, arguments) pair, an HTTP status, the headers of a 429, or a
    function of the request. A third item after the arguments is signed thinking.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = deque()
        self.requests = []
        self.aside = "Aside."
        self.lessons = None  # if set, the answer when lessons are asked for
        self.lesson_requests = []
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def next_reply(self, request):
        self.requests.append(request)
        reply = self.script.popleft() if self.script else "Done."
        return reply(request) if callable(reply) else reply


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        route = self.path.partition("?")[0].rpartition("/")[2]
        has_tools = request.get("tools") or "additional_tools" in str(request.get("input"))
        is_plain = route in ("completions", "responses") and not request.get("stream")
        aside = not (is_plain or has_tools)  # such as a session's title
        if self.server.lessons and "You keep the memory" in json.dumps(request):
            self.server.lesson_requests.append(request)
            reply = self.server.lessons
        else:
            reply = self.server.aside if aside else self.server.next_reply(request)
        if isinstance(reply, int):
            return self.send_error(reply)
        if isinstance(reply, dict):
            self.send_response(429)
            for name, value in reply.items():
                self.send_header(name, value)
            return self.end_headers()
        self.send_response(200)
        if is_plain or route.endswith((":generateContent", ":countTokens")):
            self.send_header("content-type", "application/json")
            self.end_headers()
            whole = _whole(reply) if is_plain else next(_gemini(reply))
            return self.wfile.write(json.dumps(whole).encode())
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        dialects = {"responses": _responses, "messages": _messages, "completions": _chunks}
        for event in dialects.get(route, _gemini)(reply):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        return self.wfile.write(b"data: [DONE]\n\n" * (route == "completions"))


def _whole(reply):
    """It serves as a chat completion, and as a response."""
    output = [each["item"] for each in _responses(reply) if "item" in each]
    message = {"role": "assistant", "content": reply}
    return {"id": "r", "choices": [{"message": message}], "output": output}


def _chunks(reply):
    delta, reason = {"content": reply}, "stop"
    if not isinstance(reply, str):
        function = {"name": reply[0], "arguments": json.dumps(reply[1])}
        call = {"index": 0, "id": f"call_{uuid4().hex}", "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    chunk = {"id": uuid4().hex, "object": "chat.completion.chunk", "model": "scripted"}
    yield chunk | {"choices": [{"index": 0, "delta": {"role": "assistant"} | delta}]}
    usage = {"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 11}
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage}


def _gemini(reply):
    is_text = isinstance(reply, str)
    part = {"text": reply} if is_text else {"functionCall": {"name": reply[0], "args": reply[1]}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    yield {"candidates": [candidate], "usageMetadata": {"promptTokenCount": 10}, "totalTokens": 10}


def _messages(reply):
    usage = {"input_tokens": 10, "output_tokens": 1}
    message = {"id": uuid4().hex, "type": "message", "role": "assistant", "model": "scripted"}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    index = int(not isinstance(reply, str) and len(reply) > 2)
    if index:
        block = {"type": "thinking", "thinking": ""}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        for kind, value in (("thinking", reply[2]), ("signature", uuid4().hex)):
            delta = {"type": f"{kind}_delta", kind: value}
            yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
    if isinstance(reply, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    else:
        block = {"type": "tool_use", "id": f"call_{uuid4().hex}", "name": reply[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply[1])}
    yield {"type": "content_block_start", "index": index, "content_block": block}
    yield {"type": "content_block_delta", "index": index, "delta": delta}
    yield {"type": "content_block_stop", "index": index}
    reason = "end_turn" if isinstance(reply, str) else "tool_use"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(reply):
    if isinstance(reply, str):
        content = [{"type": "output_text", "text": reply}]
        item = {"type": "message", "role": "assistant", "id": uuid4().hex, "content": content}
    elif isinstance(reply[1], str):  # a script, in code mode
        item = {"type": "custom_tool_call", "call_id": uuid4().hex, "name": reply[0]}
        item["input"] = reply[1]
    else:
        item = {"type": "function_call", "call_id": uuid4().hex, "name": reply[0]}
        item["arguments"] = json.dumps(reply[1])
    yield {"type": "response.created", "response": {"id": "r"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": "r"}}
