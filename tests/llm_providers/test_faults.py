"""Each fault against each adapter."""

import socket
import threading

import pytest

from llm_providers import call
from llm_providers.contract import Endpoint, Request, Text, Thinking
from llm_providers.messages import asked
from llm_providers.routes import ROUTES
from tests.fake import Reply
from tests.llm_providers.support import ADAPTERS, KEY, ask, endpoint, in_turn, start, updates_of
from tests.support import eventually, rejection

pytestmark = pytest.mark.parametrize("route", ADAPTERS)

LASTING = {
    "bad key": (rejection(401, f"Bad key {KEY}"), "auth"),
    "bad key as 400": (rejection(400, "API key not valid. Please pass a valid API key."), "auth"),
    "no credit": (rejection(402, "Payment required"), "credit"),
    "no credit as 400": (rejection(400, "Your credit balance is too low"), "credit"),
    "no credit as 429": (rejection(429, "insufficient_quota"), "credit"),
    "retired model": (rejection(404, "model: old-1"), "model"),
    "retired model as 400": (rejection(400, "The model `old-1` has been decommissioned"), "model"),
    "too long": (rejection(400, "prompt is too long: 9 tokens > 8 maximum"), "too_long"),
    "bad parameter": (rejection(400, "Unsupported parameter"), "request"),
    "redirect": (rejection(307, "Moved", Location="/elsewhere/v1/messages"), "request"),
    "cut off": (Reply("VOTE: AGREE", ending="length"), "truncated"),
    "spent on thinking": (Reply("", thinking="Hmm", ending="length"), "truncated"),
    "empty": (Reply(" \n"), "empty"),
    "only thinking": (Reply("<think>VOTE: AGREE</think>"), "empty"),
    "refusal": (Reply("", ending="refused"), "refused"),
    "never stops": (Reply(ending="endless"), "truncated"),
}
PASSING = {
    "429": (rejection(429, "Slow down"), "rate_limit"),
    "500": (rejection(500, "Oops"), "server"),
    "529": (rejection(529, "Overloaded"), "server"),
    "a proxy's page": (Reply(status=502, body="<html>Bad gateway</html>"), "server"),
    "error under 200": (Reply("Half", ending="error"), "server"),
    "no finish": (Reply("Half", ending="unfinished"), "connection"),
    "dropped": (Reply("Half", ending="dropped"), "connection"),
}


@pytest.mark.parametrize("fault", LASTING)
def test_a_lasting_fault_fails_at_once_with_its_kind(fake, route, fault):
    if fault == "refusal" and route in ("cohere", "ollama"):
        pytest.skip("this format has no way to signal a refusal")
    reply, kind = LASTING[fault]
    fake.script = lambda seen: reply
    error = ask(endpoint(fake, route)).error
    assert error.kind == kind
    assert KEY not in error.message
    assert len({seen.path for seen in fake.calls}) == len(fake.calls) <= 1 + (route == "ollama")
    if reply.body:
        assert reply.body["error"]["message"].replace(KEY, "[key]").rstrip(".") in error.message


@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_is_retried_and_the_text_starts_again(fake, route, fault):
    fake.script = in_turn(PASSING[fault][0], Reply("Whole"))
    reply = ask(endpoint(fake, route))
    assert (reply.error, reply.text, len(fake.calls)) == (None, "Whole", 2)


@pytest.mark.parametrize("fault", PASSING)
def test_a_fault_that_never_passes_is_tried_four_times_and_keeps_its_text(fake, route, fault):
    scripted, kind = PASSING[fault]
    fake.script = lambda seen: scripted
    reply = ask(endpoint(fake, route))
    assert (reply.error.kind, len(fake.calls)) == (kind, 4)
    assert reply.text == ("" if scripted.body else "Half")


def test_text_thinking_and_usage_arrive_apart(fake, route):
    fake.script = lambda seen: Reply(
        "<think>Inline.</think>Añswer\u2028two", "Native. ", chunk_characters=3
    )
    *updates, reply = updates_of(start(endpoint(fake, route)))
    assert (reply.text, reply.thinking) == ("Añswer\u2028two", "Native. Inline.")
    assert "".join(u.text for u in updates if isinstance(u, Text)) == reply.text
    assert "".join(u.text for u in updates if isinstance(u, Thinking)) == reply.thinking
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (300, 200)


def test_the_system_prompt_is_sent(fake, route):
    ask(endpoint(fake, route), Request("model-1", asked("The question"), "The rules"))
    assert fake.calls[0].prompt == "The rules\nThe question"


def test_retry_after_is_obeyed(fake, route):
    fake.script = in_turn(rejection(429, "Wait", **{"Retry-After": "0.3"}), Reply())
    assert ask(endpoint(fake, route)).error is None
    assert fake.calls[1].received_at - fake.calls[0].received_at >= 0.3


def test_a_wait_past_the_deadline_fails_without_waiting(fake, route):
    fake.script = lambda seen: rejection(429, "Wait", **{"Retry-After": "86400"})
    error = ask(endpoint(fake, route)).error
    assert (error.kind, len(fake.calls)) == ("rate_limit", 1)
    assert "past the deadline" in error.message


@pytest.mark.parametrize("limit", ["idle_timeout_s", "timeout_s"])
@pytest.mark.parametrize("stall", ["hold", "hold_headers"])
def test_a_stall_times_out_and_hangs_up(fake, route, stall, limit, monkeypatch):
    monkeypatch.setattr(call, "LOCAL_PATIENCE", 1)
    fake.script = lambda seen: Reply(**{stall: threading.Event()})
    assert ask(endpoint(fake, route), **{limit: 0.5}).error.kind == "timeout"
    assert eventually(lambda: fake.calls[0].hung_up)
    assert len(fake.calls) == 1


def test_cancelling_hangs_up_even_on_a_reused_connection(fake, route):
    fake.script = in_turn(Reply(), Reply(hold=threading.Event()))
    target = endpoint(fake, route)
    ask(target)
    running = start(target)
    eventually(lambda: any(isinstance(update, Text) for update in running.poll()))
    running.cancel()
    assert eventually(lambda: fake.calls[1].hung_up)


def test_a_whole_reply_counts_though_the_server_stays_on_the_line(fake, route, monkeypatch):
    monkeypatch.setattr(call, "_USAGE_GRACE_S", 0.05)
    fake.script = lambda seen: Reply("Whole", ending="lingering")
    reply = ask(endpoint(fake, route))
    assert (reply.error, reply.text) == (None, "Whole")


def test_an_address_where_nothing_listens_is_a_connection_error(route):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        target = Endpoint(ROUTES[route], f"http://127.0.0.1:{unused.getsockname()[1]}", KEY)
        assert ask(target).error.kind == "connection"
