"""A provider on loopback that speaks enough of Anthropic's, OpenAI's and Google's APIs to lead an agent through a task.

The first part of a request's path names a scenario. Every answer costs 1,000 input tokens, 400 of them cached, and
50 output tokens, 20 of them for reasoning.
"""

import json
import sys
import threading
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]

SORT = "if grep -q '[0-9]' input.txt; then sort -n input.txt; else sort input.txt; fi > sorted.txt"
THOUGHT = "Sorting will do."
ANSWER = "It is sorted."


@dataclass
class Shell:
    command: str
    in_background: bool = False


@dataclass
class Say:
    text: str
    # How the answer ends: "done", "refused" or "cut".
    stop: str = "done"


@dataclass
class Reject:
    status: int
    message: str


class Hang:
    """No answer ever comes."""


Step = Shell | Say | Reject | Hang
LOOK = Shell("cat input.txt")

# The step is chosen by the number of tool results in the request. The last one is repeated.
SCENARIOS: dict[str, list[Step]] = {
    "solves": [LOOK, Shell(SORT), Say(ANSWER)],
    "dawdles": [Shell(SORT), Shell("sleep 300")],
    "leaves-a-job": [Shell(SORT), Shell("sleep 300", in_background=True), Say(ANSWER)],
    "refuses": [LOOK, Say("", "refused")],
    "rambles": [LOOK, Say("And so on", "cut")],
    "wrong-key": [Reject(401, "The key is wrong")],
    "throttled": [LOOK, Reject(429, "Too many requests")],
    "hangs": [Hang()],
}


def anthropic_events(step: Shell | Say, model: str) -> list[Json]:
    usage = {"input_tokens": 600, "cache_read_input_tokens": 400, "cache_creation_input_tokens": 0}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": model}
    blocks: list[tuple[Json, Json]] = [
        (
            {"type": "thinking", "thinking": "", "signature": "bW9jaw=="},
            {"type": "thinking_delta", "thinking": THOUGHT},
        )
    ]
    if isinstance(step, Shell):
        call = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": "Bash", "input": {}}
        arguments = {"command": step.command, "run_in_background": step.in_background}
        blocks.append((call, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}))
        stop = "tool_use"
    else:
        blocks.append(({"type": "text", "text": ""}, {"type": "text_delta", "text": step.text}))
        stop = {"done": "end_turn", "refused": "refusal", "cut": "max_tokens"}[step.stop]
    start: Json = {**message, "content": [], "stop_reason": None, "usage": {**usage, "output_tokens": 1}}
    events: list[Json] = [{"type": "message_start", "message": start}]
    for index, (block, delta) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events.append({"type": "content_block_delta", "index": index, "delta": delta})
        events.append({"type": "content_block_stop", "index": index})
    output = {"output_tokens": 50, "output_tokens_details": {"thinking_tokens": 20}}
    end = {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": output}
    return [*events, end, {"type": "message_stop"}]


def openai_events(step: Shell | Say) -> list[Json]:
    name = uuid.uuid4().hex
    thought = {
        "type": "reasoning",
        "id": f"rs_{name}",
        "summary": [{"type": "summary_text", "text": THOUGHT}],
    }
    usage = {
        "input_tokens": 1000,
        "input_tokens_details": {"cached_tokens": 400},
        "output_tokens": 50,
        "output_tokens_details": {"reasoning_tokens": 20},
        "total_tokens": 1050,
    }
    response: Json = {"id": f"resp_{name}", "usage": usage}
    end = "response.completed"
    item: Json
    if isinstance(step, Shell):
        arguments = {"cmd": step.command, "yield_time_ms": 500 if step.in_background else 30_000}
        item = {"type": "function_call", "call_id": name, "name": "exec_command"}
        item["arguments"] = json.dumps(arguments)
    else:
        item = {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": step.text}],
        }
        if step.stop != "done":
            end = "response.incomplete"
            reason = "content_filter" if step.stop == "refused" else "max_output_tokens"
            response["incomplete_details"] = {"reason": reason}
    items = [{"type": "response.output_item.done", "item": it} for it in [thought, item]]
    return [
        {"type": "response.created", "response": {"id": response["id"]}},
        *items,
        {"type": end, "response": response},
    ]


def google_answer(step: Shell | Say, model: str) -> Json:
    parts: list[Json]
    if isinstance(step, Shell):
        arguments = {"command": step.command, "is_background": step.in_background}
        parts = [
            {"functionCall": {"name": "run_shell_command", "args": arguments}, "thoughtSignature": "bW9jaw=="}
        ]
        stop = "STOP"
    else:
        parts = [{"text": step.text}] if step.stop == "done" else []
        stop = {"done": "STOP", "refused": "SAFETY", "cut": "MAX_TOKENS"}[step.stop]
    usage = {
        "promptTokenCount": 1000,
        "cachedContentTokenCount": 400,
        "candidatesTokenCount": 30,
        "thoughtsTokenCount": 20,
        "totalTokenCount": 1050,
    }
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": stop}
    return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": model}


def count_tool_results(request: Json) -> int:
    blocks = [block for turn in request.get("messages", []) for block in turn["content"]]
    parts = [part for turn in request.get("contents", []) for part in turn["parts"]]
    items = [it for it in blocks + request.get("input", []) + parts if isinstance(it, dict)]
    return sum(
        it.get("type") in ("tool_result", "function_call_output") or "functionResponse" in it for it in items
    )


class Provider(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        # The model of each request that was answered.
        self.served: list[str] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        # An agent that is stopped drops its connections.
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Provider

    def do_GET(self) -> None:
        # This tells Codex to do without WebSockets.
        self.reply(426 if self.path.endswith("/responses") else 404, "application/json", "{}")

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "count" in self.path.rsplit("/", 1)[1]:
            return self.reply(200, "application/json", '{"input_tokens": 1000, "totalTokens": 1000}')
        steps = SCENARIOS[self.path.split("/")[1]]
        step = steps[min(count_tool_results(request), len(steps) - 1)]
        if isinstance(step, Hang):
            self.rfile.read()
            self.close_connection = True
        elif isinstance(step, Reject):
            error = {"code": step.status, "message": step.message}
            self.reply(step.status, "application/json", json.dumps({"error": error}))
        else:
            self.answer(request, step)

    def answer(self, request: Json, step: Shell | Say) -> None:
        model = request.get("model") or self.path.split("/models/")[1].split(":")[0]
        self.server.served.append(model)
        if "messages" in request:
            self.stream(anthropic_events(step, model))
        elif "input" in request:
            self.stream(openai_events(step))
        elif "stream" in self.path:
            self.stream([google_answer(step, model)])
        else:
            # Gemini CLI first asks a small model how hard the task is.
            rating = Say(json.dumps({"complexity_reasoning": "It is easy.", "complexity_score": 1}))
            self.reply(200, "application/json", json.dumps(google_answer(rating, model)))

    def stream(self, events: list[Json]) -> None:
        names = [f"event: {event['type']}\n" if "type" in event else "" for event in events]
        body = "".join(
            f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(names, events, strict=True)
        )
        self.reply(200, "text/event-stream", body)

    def reply(self, status: int, kind: str, body: str) -> None:
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass
