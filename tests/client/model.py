"""A scripted stand-in for a model, which keeps every request that it is sent."""

import json
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from dialects import DIALECTS, Heard, Turn

SUMMARIES = {
    "claude": "<summary>{}</summary>",
    "gemini": "<state_snapshot>{}</state_snapshot>",
    "opencode": "## Objective\n- {}",
}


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

    def answer(self, client: str, heard: Heard) -> Turn:
        who = speaker(heard.opening) if client == "claude" else client
        if heard.wants_summary:
            return Turn(SUMMARIES.get(client, "{}").format(f"SUMMARY-OF-{who}"))
        if not heard.has_tools:
            return Turn("ok")
        request = Request(who, heard.model, heard.new, heard.whole)
        with self._lock:
            turn = self._next_turn(request)
            self.requests.append(request)
            with self._log.open("a") as log:
                log.write(f"===== {who} ({request.model})\n{request.new}\n----> {turn}\n")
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
                if path.endswith(("/count_tokens", ":countTokens")):
                    return self.reply(200, "application/json", '{"input_tokens":100,"totalTokens":100}')
                dialect = next((it for it in DIALECTS if re.search(it.path, path)), None)
                if not dialect:
                    return self.reply(404, "application/json", "{}")
                turn = model.answer(dialect.client, dialect.hear(body, path))
                time.sleep(turn.delay)
                streams = bool(body.get("stream")) or ":stream" in path
                frames = dialect.say(turn, body, streams)
                if not streams:
                    return self.reply(200, "application/json", json.dumps(frames[0]))
                names = (f"event: {frame['type']}\n" if "type" in frame else "" for frame in frames)
                text = "".join(f"{name}data: {json.dumps(it)}\n\n" for name, it in zip(names, frames))
                self.reply(200, "text/event-stream", text)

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
