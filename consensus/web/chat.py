"""An OpenAI-compatible endpoint, where the model is a council's name."""

import json
import time
from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Any

from flask import Response, jsonify, request
from pydantic import Field

from consensus.base.refusal import Refusal, refusing_invalid
from consensus.base.schema import Data
from consensus.engine import Engine
from consensus.forms import AUTO
from consensus.records.describe import record_of
from consensus.records.digest import Digest
from consensus.records.record import Record
from consensus.records.watch import watch
from consensus.requests.schema import Ask, Image, Turn
from consensus.web import streams
from consensus.web.exchange import Api, engine, request_key

api = Api("chat", __name__, url_prefix="/v1")
Json = dict[str, Any]
_INSTRUCTING = ("system", "developer")


class ImageUrl(Data):
    url: str = ""


class Part(Data):
    type: str
    text: str | None = None
    refusal: str | None = None
    image_url: ImageUrl | str | None = None

    @property
    def picture(self) -> str | None:
        """Its data. An address is never fetched."""
        url = self.image_url.url if isinstance(self.image_url, ImageUrl) else self.image_url
        return url if url and url.startswith("data:") else None

    @property
    def attachment(self) -> str | None:
        """What it holds, if the seats can't be given that."""
        if self.text is not None or self.refusal is not None or self.type == "text" or self.picture:
            return None
        if "image" in self.type:
            return "a link to a picture"
        return "a recording" if "audio" in self.type else "a file"

    @property
    def words(self) -> str:
        if self.attachment:
            return f"[Here was {self.attachment}, which you are not shown.]"
        return self.text or self.refusal or ""


class Message(Data):
    role: str
    content: str | list[Part] | None = None

    @property
    def parts(self) -> list[Part]:
        content = self.content or []
        return [Part(type="text", text=content)] if isinstance(content, str) else content

    @property
    def text(self) -> str:
        return "\n".join(part.words for part in self.parts if not part.picture)


class StreamOptions(Data):
    include_usage: bool | None = None


class ChatRequest(Data):
    """Other fields, such as `temperature` and `tools`, are ignored: the council has its own."""

    model: str
    messages: list[Message] = Field(min_length=1)
    stream: bool | None = None
    stream_options: StreamOptions | None = None


class ChatModel(Data):
    id: str
    object: str = "model"
    created: int = 0
    owned_by: str = "consensus"


class ChatModels(Data):
    object: str = "list"
    data: list[ChatModel]


@api.call("GET /models")
def models() -> ChatModels:
    """The councils."""
    councils = engine().library.councils()
    return ChatModels(data=[ChatModel(id=pack.name) for pack in councils if not pack.is_blind])


@api.call("POST /chat/completions", 200, "application/json", streams.MEDIA)
def complete(body: ChatRequest) -> Response:
    """Ask a council. The reply leads with its verdict or synthesis."""
    start = partial(engine().start_once, _ask(body), request_key())
    if body.stream:
        return streams.stream(lambda: _chunks(engine(), start(), body))
    run_id = start()
    for _ in engine().follow(run_id):
        # A client that times out asks again, and would pay for both runs.
        if request.environ.get("waitress.client_disconnected", bool)():
            engine().cancel(run_id)
    record = engine().record(run_id)
    if record.status != "finished":
        response = jsonify(error={"message": Digest.of(record).text})
        response.status_code = 502
        response.headers["x-should-retry"] = "false"  # the client would pay for the run again
        return response
    message = {"role": "assistant", "content": _lead(record.gist) + Digest.of(record).text}
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    return jsonify(_envelope(record.id, body, "", choices=[choice], usage=_usage(record)))


def _ask(body: ChatRequest) -> Ask:
    if body.model.casefold() not in (model.id.casefold() for model in models().data):
        raise Refusal(f"There is no council '{body.model}'. GET /v1/models lists them.", 404)
    turns = [message for message in body.messages if message.role not in _INSTRUCTING]
    if not turns or turns[-1].role != "user":
        raise Refusal("The last message must be the user's question.")
    *earlier, last = turns
    if attached := next(filter(None, (part.attachment for part in last.parts)), None):
        taken = "a council takes only text, and pictures as `data:` addresses"
        raise Refusal(f"The question comes with {attached}, and {taken}.")
    numbers = count(1)

    def images(messages: list[Message]) -> list[Image]:
        pictures = (part.picture for message in messages for part in message.parts)
        return [Image(name=f"picture {next(numbers)}", data=data) for data in pictures if data]

    with refusing_invalid("The request"):
        history = [
            Turn(question=_said(asked), answer=_said(answered), images=images(asked + answered))
            for asked, answered in _exchanges(earlier)
        ]
        asked = {"question": last.text, "history": history, "images": images([last])}
        ask = Ask(council=body.model, usual_form=AUTO, **asked)
    if told := "\n\n".join(m.text for m in body.messages if m.role in _INSTRUCTING).strip():
        ask.instructions = told
    return ask


def _exchanges(messages: list[Message]) -> list[tuple[list[Message], list[Message]]]:
    """What the user said each time, and whatever came back before they spoke again."""
    found: list[tuple[list[Message], list[Message]]] = []
    for message in messages:
        if not found or (message.role == "user" and found[-1][1]):
            found.append(([], []))
        found[-1][message.role != "user"].append(message)
    return found


def _said(messages: list[Message]) -> str:
    return "\n\n".join(message.text for message in messages).strip() or "(nothing)"


def _chunks(running: Engine, run_id: str, body: ChatRequest) -> Iterator[str]:
    """The verdict goes out as soon as it is certain. A synthesis waits: its chair may yet fail."""

    def chunk(delta: Json, finish: str | None = None) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return _data(_envelope(run_id, body, ".chunk", choices=[choice]))

    try:
        yield chunk({"role": "assistant", "content": ""})
        led = False
        for frame in watch(run_id, running.follow(run_id)):
            is_due = frame.state.verdict and not led
            led |= bool(is_due)
            yield (
                chunk({"content": _lead(record_of(frame.state).gist)})
                if is_due
                else streams.HEARTBEAT
            )
    except GeneratorExit:
        running.cancel(run_id)  # a chat client's Stop is a hang-up
        raise
    record = running.record(run_id)
    if record.status != "finished":
        yield _data({"error": {"message": Digest.of(record).text}})
        return
    yield chunk({"content": Digest.of(record).text}) + chunk({}, "stop")
    if body.stream_options and body.stream_options.include_usage:
        yield _data(_envelope(run_id, body, ".chunk", choices=[], usage=_usage(record)))
    yield "data: [DONE]\n\n"


def _lead(verdict: str | None) -> str:
    return f"**{verdict}**\n\n" if verdict else ""


def _data(payload: Json) -> str:
    return f"data: {json.dumps(payload)}\n\n"


def _envelope(run_id: str, body: ChatRequest, suffix: str, **fields: Any) -> Json:
    heading = {"id": f"chatcmpl-{run_id}", "object": f"chat.completion{suffix}"}
    return heading | {"created": int(time.time()), "model": body.model} | fields


def _usage(record: Record) -> Json:
    read = sum(call.input_tokens or 0 for call in record.calls)
    written = sum(call.output_tokens or 0 for call in record.calls)
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
