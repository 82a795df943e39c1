"""The server. A route's base URL is `/ROUTE`, and `script` decides each reply."""

import asyncio
import base64
import contextlib
import json
import math
import re
import socket
import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field, replace

from tests.fake.caches import Caches
from tests.fake.wires import model_list, wire_of

COURT = ("anthropic", "gemini", "openai", "xai", "mistral", "cohere", "groq", "perplexity")

CHARACTERS_A_TOKEN = 4
SENT_AT = "MILLISECONDS_ ; "  # a chunk that is replaced by the time at which it is sent


def ballot(vote="AGREE", reason="The evidence points one way.", confidence=80):
    return f"{reason}\n\nVOTE: {vote}\nCONFIDENCE: {confidence}\nSUMMARY: {reason}"


@dataclass
class Reply:
    text: str = ballot()
    thinking: str = ""
    sources: tuple = ()
    ending: str = "stop"  # or length, refused, error, unfinished, dropped, endless, lingering
    first_token_s: float = 0
    streaming_s: float = 0
    chunk_characters: int = 16
    hold: threading.Event | None = None  # the reply stops halfway until this is set
    hold_headers: threading.Event | None = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    body: str | dict | None = None  # sent as it is, in place of all of the above
    byte_at_a_time: bool = False


@dataclass
class Seen:
    route: str
    path: str
    headers: dict
    raw: str
    received_at: float = field(default_factory=time.time)
    finished_at: float | None = None
    hung_up: bool = False
    tier: str | None = None
    cached: tuple = (0, 0)  # tokens read from a cache and written to it, if the fake has caches
    billed: tuple = (0, 0)  # tokens read and written, if the fake is metered

    def __post_init__(self):
        self.body = json.loads(self.raw or "{}")
        self.model = self.body.get("model") or self.path.rpartition("/")[2].partition(":")[0]
        self.seat = f"{self.route}:{self.model}"

    @property
    def limit(self):
        names = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens")
        fields = self.body | self.body.get("generationConfig", {})
        return next((fields[name] for name in names if name in fields), None)

    @property
    def prompt(self):
        """Every word that the model is given."""
        names = ("system", "systemInstruction", "messages", "input", "contents")
        return "\n".join(_texts([self.body.get(name) for name in names]))

    @property
    def turns(self):
        """Each as its role and its words, without the system prompt."""
        turns = self.body.get("messages") or self.body.get("input") or self.body["contents"]
        roles = [turn["role"].replace("model", "assistant") for turn in turns]
        texts = ["\n".join(_texts(turn)) for turn in turns]
        return [turn for turn in zip(roles, texts, strict=True) if turn[0] != "system"]

    @property
    def pictures(self):
        """The bytes of each, wherever the wire format has put them."""
        found = re.findall(r'[",]((?:iVBORw0KGgo|[/_]9j[/_])[\w+/=-]+)"', self.raw)
        return [base64.b64decode(data.translate(str.maketrans("-_", "+/"))) for data in found]


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, dict):
        yield from _texts([value.get(name) for name in ("content", "parts", "text")])


class Fake:
    def __init__(self, port=0, tls=None):
        self.script = lambda seen: Reply()
        self.models = defaultdict(dict)
        self.list_reply = None
        self.metered = False  # counts tokens, stops at the output limit, and keeps a bill
        self.picture_tokens = {}  # what each route bills for one, if it is metered
        self.caches = None
        self.tier = None  # in which the Responses format says that it served
        self.requests = []
        self._socket = socket.create_server(("127.0.0.1", port), backlog=2048)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self._socket.getsockname()[1]}"
        self._closed = threading.Event()
        threading.Thread(target=asyncio.run, args=[self._serve(tls)], daemon=True).start()

    @property
    def calls(self):
        return [seen for seen in self.requests if seen.prompt]

    @property
    def bill(self):
        """In dollars at list prices, for every metered call, whether or not it ended."""
        return sum(list_price(seen) for seen in self.calls if any(seen.billed))

    def keep_caches(self):
        self.metered, self.caches = True, Caches()

    def environ(self, *routes):
        return environ_for(self.url, *routes)

    def close(self):
        self._closed.set()

    async def _serve(self, tls):
        server = await asyncio.start_server(
            self._connection, sock=self._socket, backlog=2048, ssl=tls
        )
        while not self._closed.is_set():
            await asyncio.sleep(0.05)
        server.close()

    async def _connection(self, reader, writer):
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with (
            contextlib.suppress(EOFError, OSError, asyncio.CancelledError),
            contextlib.closing(writer),
        ):
            while True:
                first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
                headers = {n.lower(): v.strip() for n, _, v in (h.partition(":") for h in lines)}
                raw = await reader.readexactly(int(headers.get("content-length", 0)))
                path = first.split()[1].partition("?")[0]
                seen = Seen(path.split("/")[1], path, headers, raw.decode(), tier=self.tier)
                self.requests.append(seen)
                reply = self._reply_to(seen)
                if self.metered and reply.body is None:
                    reply = _metered(seen, reply, self.picture_tokens.get(seen.route, 0))
                if self.caches:
                    seen.cached = self.caches.use(seen, CHARACTERS_A_TOKEN)
                await _Exchange(seen, reader, writer).send(reply)

    def _reply_to(self, seen):
        if seen.prompt:
            return self.script(seen)
        if seen.path.endswith("/api/show"):
            return Reply(body=self.models["ollama"].get(seen.model, {}))
        return self.list_reply or Reply(body=model_list(seen.route, self.models[seen.route]))


def _metered(seen, reply, picture_tokens):
    room = CHARACTERS_A_TOKEN * (seen.limit or 10**6)
    thinking = reply.thinking[:room]
    text = reply.text[: room - len(thinking)]
    cut = (thinking, text) != (reply.thinking, reply.text) and reply.ending in ("stop", "pause")
    looked_at = picture_tokens and picture_tokens * len(seen.pictures)
    sizes = len(seen.prompt) + CHARACTERS_A_TOKEN * looked_at, len(thinking + text)
    seen.billed = tuple(math.ceil(size / CHARACTERS_A_TOKEN) for size in sizes)
    return replace(reply, thinking=thinking, text=text, ending="length" if cut else reply.ending)


def list_price(seen, *, output=True, cached=True):
    import genai_prices

    read, written = seen.cached if cached else (0, 0)
    usage = genai_prices.Usage(
        input_tokens=seen.billed[0],
        output_tokens=seen.billed[1] * output,
        cache_read_tokens=read or None,
        cache_write_tokens=written or None,
    )
    vendor = {"gemini": "google", "xai": "x-ai"}.get(seen.route, seen.route)
    try:
        return float(genai_prices.calc_price(usage, seen.model, provider_id=vendor).total_price)
    except LookupError:
        return 0


def environ_for(url, *routes):
    environ = {"OLLAMA_BASE_URL": f"{url}/ollama/v1"}
    for route in routes:
        key = "AI_GATEWAY_API_KEY" if route == "vercel" else f"{route.upper()}_API_KEY"
        environ |= {
            key: f"sk-planted-{route}-0123456789",
            f"{route.upper()}_BASE_URL": f"{url}/{route}",
        }
    return environ


class _Exchange:
    def __init__(self, seen, reader, writer):
        self.seen, self.reader, self.writer = seen, reader, writer

    async def send(self, reply):
        await self._wait_for(reply.hold_headers)
        plain = reply.body is not None
        content_type = "application/json" if plain else "text/event-stream"
        headers = {"Content-Type": content_type, "Transfer-Encoding": "chunked"} | reply.headers
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        self.writer.write(f"HTTP/1.1 {reply.status} X\r\n{head}\r\n".encode())
        if plain:
            await asyncio.sleep(reply.first_token_s + reply.streaming_s)
            data = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
            step = 1 if reply.byte_at_a_time else len(data) or 1
            self.writer.writelines(_chunk(data[i : i + step]) for i in range(0, len(data), step))
        else:
            await self._stream(reply, wire_of(self.seen.route, self.seen.path))
        self.seen.finished_at = time.time()
        self.writer.write(b"0\r\n\r\n")

    async def _stream(self, reply, wire):
        wire.tier, (wire.cached, wire.kept) = self.seen.tier, self.seen.cached
        if any(self.seen.billed):
            wire.input_tokens, wire.output_tokens = self.seen.billed
        began, size = time.monotonic() + reply.first_token_s, reply.chunk_characters
        frames = [
            frame(text[i : i + size])
            for frame, text in ((wire.thinking, reply.thinking), (wire.text, reply.text))
            for i in range(0, len(text), size)
        ]
        frames += [wire.source(*source) for source in reply.sources]
        self._write(wire.start())
        for index, frame in enumerate(frames):
            due = began + reply.streaming_s * index / max(1, len(frames) - 1)
            if (delay := due - time.monotonic()) > 0:
                await asyncio.sleep(delay)
            self._write(frame.replace(SENT_AT, f"{time.time() * 1000:.0f} ; "))
            if index == len(frames) // 2:
                await self._wait_for(reply.hold)
        while reply.ending == "endless":
            self._write(wire.text("x" * 50_000))
            await self.writer.drain()
            await asyncio.sleep(0)
        if reply.ending == "dropped":
            raise EOFError
        if reply.ending == "error":
            self._write(wire.error("The engine is overloaded"))
        elif reply.ending == "lingering":
            self._write(wire.end("stop"))
            await self._wait_for(threading.Event())
        elif reply.ending != "unfinished":
            self._write(wire.end(reply.ending))

    async def _wait_for(self, event):
        while event and not event.is_set():
            self._check_line()
            await asyncio.sleep(0.005)

    def _write(self, text):
        self._check_line()
        self.writer.write(_chunk(text.encode()))

    def _check_line(self):
        if self.reader.at_eof() or self.writer.is_closing():
            self.seen.hung_up = True
            raise EOFError


def _chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data)
