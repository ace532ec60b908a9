"""An OpenAI-compatible server on loopback that answers as a test tells it to."""

import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """A reply as it goes over the wire. Without a status, the connection is dropped."""

    status: int | None
    body: object = ""
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    body: dict
    headers: dict
    at: float

    @property
    def text(self):
        contents = (message["content"] for message in self.body["messages"])
        return "\n".join(c if isinstance(c, str) else "".join(p.get("text", "") for p in c) for c in contents)

    @property
    def item(self):
        return self.text.rpartition("The item to judge:")[2]

    @property
    def number(self):
        """Of the item `Question 3`."""
        return int(re.search(r"Question (\d+)", self.item)[1])


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return Raw(200, {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 7}})


def error(status, message="No.", code=None, **headers):
    return Raw(status, {"error": {"message": message, "code": code}}, headers)


def verdict(label, **more):
    return json.dumps(more | {"verdict": label})


class FakeEndpoint:
    """`answer` takes a Request, and returns the model's text or a Raw."""

    def __init__(self):
        self.requests = []
        self.answer = lambda request: verdict("compliance")
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    @property
    def numbers(self):
        return sorted(request.number for request in self.requests)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(
            body, {name.lower(): value for name, value in self.headers.items()}, time.monotonic()
        )
        self.server.fake.requests.append(request)
        reply = self.server.fake.answer(request) if self.path == "/v1/chat/completions" else error(404)
        reply = reply if isinstance(reply, Raw) else completion(reply)
        if reply.status is None:
            return
        data = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(data),
                **reply.headers,
            }.items():
                self.send_header(name.replace("_", "-"), str(value))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass
