"""A scripted stand-in for the Messages API, which keeps every request that it is sent."""

import json
import re
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# A reply that reports this many tokens makes the client compact before its next request.
NEARLY_FULL = 985_000
SUMMARY_REQUEST = re.compile(r"create a detailed summary of (the|this) conversation", re.I)


@dataclass
class Turn:
    """One reply of the model: some text, or a tool call."""

    text: str = ""
    tool: str = ""
    input: Json = field(default_factory=dict)
    tokens: int = 100
    delay: float = 0


@dataclass
class Request:
    who: str
    model: str
    new: str
    """What arrived since the model last spoke."""
    whole: str


# A function stands for a turn that depends on what the model was shown.
Step = Turn | Callable[[Request], Turn]


@dataclass
class Script:
    who: str
    when: str
    steps: list[Step]


def text_of(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(map(text_of, value))
    if isinstance(value, dict):
        return str(value.get("text") or text_of(value.get("content", "")))
    return str(value or "")


def speaker(opening: str) -> str:
    """Teammates are known by the ROLE-name in their spawn prompt, or by their summary."""
    found = re.search(r"SUMMARY-OF-(\w+)", opening) or re.search(
        r'<teammate-message teammate_id="team-lead".*?ROLE-(\w+)', opening, re.S
    )
    return found[1] if found else "lead"


class Model:
    def __init__(self, log: Path) -> None:
        self.requests: list[Request] = []
        self._log = log
        self._scripts: list[Script] = []
        self._playing: dict[str, list[Step]] = {}
        self._lock = threading.Lock()

    def script(self, who: str, when: str, *steps: Step) -> None:
        """Plays `steps` once, a step per request, from when `who` is sent text matching `when`."""
        self._scripts.append(Script(who, when, list(steps)))

    def answer(self, body: Json) -> Turn:
        messages = body["messages"]
        spoken = [i for i, message in enumerate(messages) if message["role"] == "assistant"]
        who = speaker(text_of(messages[: spoken[0]] if spoken else messages))
        new = text_of(messages[spoken[-1] + 1 :] if spoken else messages)
        if SUMMARY_REQUEST.search(new):
            return Turn(f"<summary>SUMMARY-OF-{who}</summary>")
        if not body.get("tools"):
            return Turn("ok")
        request = Request(who, body["model"], new, text_of(messages))
        with self._lock:
            turn = self._next_turn(request)
            self.requests.append(request)
            with self._log.open("a") as log:
                log.write(f"===== {who} ({request.model})\n{new}\n----> {turn}\n")
        return turn

    def _next_turn(self, request: Request) -> Turn:
        for script in self._scripts:
            due = script.who == request.who and re.search(script.when, request.new)
            if due and not self._playing.get(request.who):
                self._scripts.remove(script)
                self._playing[request.who] = script.steps
                break
        steps = self._playing.get(request.who)
        step = steps.pop(0) if steps else Turn("ok")
        return step if isinstance(step, Turn) else step(request)

    def serve(self) -> str:
        """Listens on a free loopback port, and returns the URL."""
        model = self

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, format: str, *args: Any) -> None:
                pass

            def do_POST(self) -> None:
                body = json.loads(self.rfile.read(int(self.headers["content-length"])))
                path = self.path.split("?")[0]
                if path == "/v1/messages/count_tokens":
                    return self.reply(200, "application/json", '{"input_tokens":100}')
                if path != "/v1/messages":
                    return self.reply(404, "application/json", "{}")
                turn = model.answer(body)
                time.sleep(turn.delay)
                message = as_message(turn, body["model"])
                if not body.get("stream"):
                    return self.reply(200, "application/json", json.dumps(message))
                frames = (f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events(message))
                self.reply(200, "text/event-stream", "".join(frames))

            def reply(self, status: int, kind: str, text: str) -> None:
                try:
                    self.send_response(status)
                    self.send_header("content-type", kind)
                    self.send_header("content-length", str(len(text.encode())))
                    self.end_headers()
                    self.wfile.write(text.encode())
                except OSError:
                    pass  # The client was killed while it waited.

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}"


def as_message(turn: Turn, model: str) -> Json:
    serial = time.monotonic_ns()
    blocks: list[Json] = [{"type": "text", "text": turn.text}] if turn.text else []
    if turn.tool:
        call = {"id": f"toolu_{serial}", "name": turn.tool, "input": turn.input}
        blocks.append({"type": "tool_use", **call})
    return {
        "id": f"msg_{serial}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": blocks,
        "stop_reason": "tool_use" if turn.tool else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": turn.tokens, "output_tokens": 10},
    }


def events(message: Json) -> Iterator[Json]:
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": message["stop_reason"]}
    yield {"type": "message_delta", "delta": ending, "usage": message["usage"]}
    yield {"type": "message_stop"}
