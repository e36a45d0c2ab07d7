"""A loopback server that answers from a script, in OpenAI's, Anthropic's or Gemini's format."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from submissions.with_model.models.client import Model

INPUT_TOKENS, OUTPUT_TOKENS = 100, 10


@dataclass
class Call:
    name: str
    arguments: dict


@dataclass
class Fail:
    status: int
    message: str = "failed"
    retry_after: object = None


@dataclass
class Raw:
    """A body to send as it is."""

    body: object
    status: int = 200


class Served:
    """A model at an address."""

    def __init__(self, name, url):
        self.name, self.url = name, url
        self.options = ["--model", name, "--base-url", url]

    def model(self, **settings):
        return Model(self.name, self.url, **settings)


class Scripted(Served):
    """`script` is a list of replies, or a function from a request's body to a reply."""

    def __init__(self, script):
        self._script = script if callable(script) else list(script)
        self.requests, self.headers, self.paths = [], [], []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.scripted = self
        self.root = f"http://127.0.0.1:{self._server.server_port}"
        super().__init__("scripted", f"{self.root}/v1")
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, request):
        try:
            return self._script(request) if callable(self._script) else self._script.pop(0)
        except Exception as error:  # a 400 is not retried, so the test fails at once
            return Fail(400, f"the script failed: {error!r}")

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server.scripted
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request)
        server.headers.append({name.lower(): value for name, value in self.headers.items()})
        server.paths.append(self.path)
        reply = server.answer(request)
        if isinstance(reply, Fail):
            error = {"message": reply.message, "type": "error", "code": reply.status}
            return self._send(reply.status, {"type": "error", "error": error}, reply.retry_after)
        if isinstance(reply, Raw):
            return self._send(reply.status, reply.body)
        text = reply if isinstance(reply, str) else ""
        calls = [reply] if isinstance(reply, Call) else [] if isinstance(reply, str) else reply
        numbered = {f"call_{len(server.requests)}_{n}": call for n, call in enumerate(calls)}
        formats = {"/messages": _anthropic, ":generateContent": _gemini, "/completions": _openai}
        for ending, written in formats.items():
            if ending in self.path:
                return self._send(200, written(text, numbered))
        self._send(404, {"error": {"message": f"no route {self.path}"}})

    def _send(self, status, body, retry_after=None):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        if retry_after is not None:
            self.send_header("Retry-After", str(retry_after))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def _openai(text, calls):
    message = {"role": "assistant", "content": None if calls else text}
    if calls:
        message["tool_calls"] = [
            {
                "id": id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
            }
            for id, call in calls.items()
        ]
    finish = "tool_calls" if calls else "stop"
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }


def _anthropic(text, calls):
    used = [
        {"type": "tool_use", "id": id, "name": call.name, "input": call.arguments}
        for id, call in calls.items()
    ]
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": used or [{"type": "text", "text": text}],
        "stop_reason": "tool_use" if calls else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


def _gemini(text, calls):
    used = [{"functionCall": {"name": one.name, "args": one.arguments}} for one in calls.values()]
    content = {"role": "model", "parts": used or [{"text": text}]}
    return {
        "candidates": [{"content": content, "finishReason": "STOP", "index": 0}],
        "usageMetadata": {
            "promptTokenCount": INPUT_TOKENS,
            "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }
