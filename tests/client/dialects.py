"""The API that each client speaks to its model: what a request holds, and how a turn is sent."""

import json
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass
class Turn:
    """One reply of the model: some text, or a tool call."""

    text: str = ""
    tool: str = ""
    input: Json = field(default_factory=dict)
    tokens: int = 100
    delay: float = 0


@dataclass
class Heard:
    model: str
    opening: str
    new: str
    whole: str
    has_tools: bool
    wants_summary: bool = False


def text_of(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(map(text_of, value))
    if isinstance(value, dict):
        return str(value.get("text") or text_of(value.get("content", "")))
    return str(value or "")


def strings_in(value: Any) -> str:
    if isinstance(value, (list, dict)):
        return "\n".join(map(strings_in, value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) else ""


def heard(body: Json, messages: list[Json], text: Callable[[Any], str] = strings_in) -> Heard:
    def is_models(message: Json) -> bool:
        return message.get("role") in ("assistant", "model") or message.get("type", "").endswith("_call")

    spoken = [i for i, message in enumerate(messages) if is_models(message)]
    opening = text(messages[: spoken[0]] if spoken else messages)
    new = text(messages[spoken[-1] + 1 :] if spoken else messages)
    return Heard(body.get("model", ""), opening, new, text(messages), bool(body.get("tools")))


def hear_claude(body: Json, path: str) -> Heard:
    it = heard(body, body["messages"], text_of)
    it.wants_summary = bool(re.search("create a detailed summary of (the|this) conversation", it.new, re.I))
    return it


def hear_codex(body: Json, path: str) -> Heard:
    it = heard(body, body["input"])
    # Tools are declared among the messages, even in a request for a title.
    it.has_tools = "task title" not in it.new
    it.wants_summary = bool(re.search(r"request_kind\W+compaction", json.dumps(body)))
    return it


def hear_gemini(body: Json, path: str) -> Heard:
    it = heard(body, body["contents"])
    it.wants_summary = path.endswith(":generateContent")
    return it


def hear_opencode(body: Json, path: str) -> Heard:
    it = heard(body, body["messages"])
    it.wants_summary = not it.has_tools or "You MUST summarize the conversation" in it.new
    return it


def say_codex(turn: Turn, body: Json, streams: bool) -> list[Json]:
    serial = time.monotonic_ns()
    items: list[Json] = []
    if turn.text:
        content = [{"type": "output_text", "text": turn.text}]
        phase = "commentary" if turn.tool else "final_answer"
        items.append(dict(type="message", role="assistant", id=f"msg_{serial}", phase=phase, content=content))
    namespace, _, function = turn.tool.rpartition(".")
    if namespace:
        call = dict(type="function_call", call_id=f"call_{serial}", name=function, arguments=json.dumps(turn.input))
        items.append(call if namespace == "functions" else {**call, "namespace": namespace})
    elif turn.tool:
        # Its model calls a tool that has no namespace from a script.
        script = f"text(await tools.{turn.tool}({json.dumps(turn.input.get('patch', turn.input))}))"
        items.append(dict(type="custom_tool_call", call_id=f"call_{serial}", name="exec", input=script))
    usage = {"input_tokens": turn.tokens, "output_tokens": 1, "total_tokens": turn.tokens + 1}
    return [
        {"type": "response.created", "response": {"id": f"resp_{serial}"}},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": {"id": f"resp_{serial}", "usage": usage}},
    ]


def say_gemini(turn: Turn, body: Json, streams: bool) -> list[Json]:
    parts: list[Json] = [{"text": turn.text}] if turn.text else []
    if turn.tool:
        call = {"id": f"call_{time.monotonic_ns()}", "name": turn.tool, "args": turn.input}
        parts.append({"functionCall": call})
    usage = {"promptTokenCount": turn.tokens, "candidatesTokenCount": 1, "totalTokenCount": turn.tokens + 1}
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": usage}]


def say_opencode(turn: Turn, body: Json, streams: bool) -> list[Json]:
    serial = time.monotonic_ns()
    delta: Json = {"role": "assistant", "content": turn.text}
    if turn.tool:
        function = {"name": turn.tool, "arguments": json.dumps(turn.input)}
        delta["tool_calls"] = [{"index": 0, "id": f"call_{serial}", "type": "function", "function": function}]
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if turn.tool else "stop"}
    usage = {"prompt_tokens": turn.tokens, "completion_tokens": 1, "total_tokens": turn.tokens + 1}
    return [
        {"id": f"chat_{serial}", "choices": [{"index": 0, "delta": delta}]},
        {"id": f"chat_{serial}", "choices": [end], "usage": usage},
    ]


def say_claude(turn: Turn, body: Json, streams: bool) -> list[Json]:
    message = as_message(turn, body["model"])
    return list(events(message)) if streams else [message]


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


@dataclass
class Dialect:
    client: str
    path: str
    hear: Callable[[Json, str], Heard]
    say: Callable[[Turn, Json, bool], list[Json]]


DIALECTS = (
    Dialect("claude", "^/v1/messages$", hear_claude, say_claude),
    Dialect("codex", "^/v1/responses$", hear_codex, say_codex),
    Dialect("gemini", ":(streamG|g)enerateContent$", hear_gemini, say_gemini),
    Dialect("opencode", "^/v1/chat/completions$", hear_opencode, say_opencode),
)
