import ssl
from itertools import pairwise

import h11
import pytest
from hypothesis import given
from hypothesis import strategies as st

from llm_providers import crowd, transport
from llm_providers.chunks import Joiner
from tests.fake import Fake, Reply
from tests.llm_providers.support import ADAPTERS, ask, endpoint
from tests.support import certified

CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
LIKE_CHUNKS = [b"1\r\nx\r\n", b"0\r\n\r\n", b"\r\n", b"a", b"2", CHUNKED, b"data: {}\n\n"]
bodies = st.lists(st.sampled_from(LIKE_CHUNKS), min_size=1, max_size=5).map(b"".join)
cuts = st.sets(st.integers(1, 400), max_size=8)


def chunked(parts, extension=b""):
    body = b"".join(b"%x%s\r\n%s\r\n" % (len(part), extension, part) for part in parts)
    return CHUNKED + body + b"0\r\n\r\n"


def with_a_length(parts):
    body = b"".join(parts)
    return b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)


def parsed(*replies):
    """The parts of each body, as the SDKs' parser gives them on one connection."""
    packets = []
    joiner, parser = Joiner(lambda: packets.pop(0), lambda *_: None), h11.Connection(h11.CLIENT)
    for reply, places in replies:
        edges = sorted({0, len(reply), *(place for place in places if place < len(reply))})
        packets += [reply[start:end] for start, end in pairwise(edges)]
        for event in (
            h11.Request(method="GET", target="/", headers=[("Host", "x")]),
            h11.EndOfMessage(),
        ):
            joiner.write(parser.send(event))
        parts = []
        while not isinstance(event := parser.next_event(), h11.EndOfMessage):
            if event is h11.NEED_DATA:
                parser.receive_data(joiner.read())
            elif isinstance(event, h11.Data):
                parts.append(bytes(event.data))
        parser.start_next_cycle()
        yield parts


def test_chunks_that_arrive_together_are_passed_on_as_one():
    reply = chunked([b"ab", b"cd", b"efgh", b"ij", b"kl"])
    assert [*parsed((reply, []))] == [[b"abcdefghijkl"]]
    assert [*parsed((reply, [reply.index(b"gh")]))] == [[b"abcd", b"ef", b"gh", b"ijkl"]]


@given(
    st.lists(
        st.tuples(
            st.sampled_from([chunked, with_a_length, lambda parts: chunked(parts, b";x=1")]),
            st.lists(bodies, max_size=8),
            cuts,
        ),
        max_size=3,
    )
)
def test_a_body_is_the_same_wherever_the_network_cuts_it(replies):
    found = parsed(*((frame(parts), places) for frame, parts, places in replies))
    assert [b"".join(parts) for parts in found] == [b"".join(parts) for _, parts, _ in replies]


def test_a_chunk_of_the_wrong_length_is_still_an_error():
    with pytest.raises(h11.RemoteProtocolError):
        list(parsed((chunked([b"ab", b"cd", b"ef"]).replace(b"cd", b"cdX"), [])))


@pytest.fixture
def over_tls(tmp_path, monkeypatch):
    fake = Fake(tls=certified(tmp_path))
    context = ssl.create_default_context(cafile=tmp_path / "certificate.pem")
    monkeypatch.setattr(transport, "_tls", lambda library: context)
    yield fake
    fake.close()


@pytest.mark.parametrize("route", ADAPTERS)
def test_under_load_a_read_takes_all_the_tls_records_that_have_come(over_tls, route, monkeypatch):
    reads, text = [], "word " * 399 + "end"
    monkeypatch.setattr(crowd, "pause_s", lambda: reads.append(1) or 0.1)
    over_tls.script = lambda seen: Reply(text, streaming_s=0.15)
    assert ask(endpoint(over_tls, route)).text == text
    assert len(reads) < 40  # it came in 125 records
