"""Servers that speak a format in their own way, and searches as they were recorded."""

import json

import pytest

from llm_providers.contract import Request
from llm_providers.messages import asked
from tests.fake import Reply
from tests.fake.wires import Chat, Responses, sse, typed
from tests.llm_providers.support import ask, endpoint

SEARCH = Request("openai/gpt-oss-120b", asked("Hello"), search=True)
HELLO, DONE = Chat().text("Hello"), "data: [DONE]\n\n"
USAGE = sse({"choices": [], "usage": {"prompt_tokens": 300, "completion_tokens": 50}})


def answer(fake, *frames, route="custom", request=None, media="text/event-stream"):
    fake.script = lambda seen: Reply(body="".join(frames), headers={"Content-Type": media})
    return ask(endpoint(fake, route), request)


@pytest.fixture
def replay(fake, shared_data):
    def play(route, name):
        recording = json.loads((shared_data / "recorded-research" / f"{name}.json").read_bytes())
        return answer(fake, recording["body"], route=route, request=SEARCH)

    return play


@pytest.mark.parametrize("route", ["custom", "groq", "mistral"])
def test_usage_and_done_end_a_reply_that_gives_no_reason(fake, route):
    reply = answer(fake, HELLO, USAGE, DONE, route=route)
    assert (reply.error, reply.text, len(fake.calls)) == (None, "Hello", 1)


@pytest.mark.parametrize("rest", ["", USAGE, DONE], ids=["nothing", "usage", "done"])
def test_a_stream_that_breaks_off_does_not_count(fake, rest):
    assert answer(fake, HELLO, rest).error.kind == "connection"


def test_a_reply_with_no_reason_that_fills_its_limit_was_cut_off(fake):
    request = Request("m", asked("Hello"), max_tokens=50)
    assert answer(fake, HELLO, USAGE, DONE, request=request).error.kind == "truncated"


@pytest.mark.parametrize(
    ("reason", "kind"),
    [
        *((word, None) for word in ("STOP", "eos_token", "stop_sequence", "COMPLETE", "end")),
        ("MAX_TOKENS", "truncated"),
        ("sensitive", "refused"),
        ("abort", "server"),
    ],
)
def test_other_servers_words_for_an_ending_are_understood(fake, reason, kind):
    error = answer(fake, Chat().chunk({"content": "Hi"}, "null"), Chat().chunk({}, reason)).error
    assert (error and error.kind) == kind


def test_events_labelled_as_plain_text_are_read(fake):
    assert answer(fake, HELLO, Chat().end("stop"), media="text/plain").text == "Hello"


def test_a_server_that_cannot_stream_is_asked_once(fake):
    choice = {"message": {"content": "Hello", "reasoning_content": "Hm"}, "finish_reason": "stop"}
    reply = answer(fake, json.dumps({"choices": [choice]}), media="application/json")
    assert (reply.error, reply.text, reply.thinking, len(fake.calls)) == (None, "Hello", "Hm", 1)


@pytest.mark.parametrize(("total", "output"), [(1400, 1100), (900, 600), (None, 600)])
def test_output_is_at_least_the_total_less_the_prompt(fake, total, output):
    usage = {"prompt_tokens": 300, "completion_tokens": 600, "total_tokens": total}
    usage["completion_tokens_details"] = {"reasoning_tokens": 500}
    assert answer(fake, HELLO, Chat().chunk({}, "stop", usage=usage)).usage.output_tokens == output
    usage = {"input_tokens": 300, "output_tokens": 600, "total_tokens": total}
    ending = typed("response.completed", response={"usage": usage})
    assert answer(fake, Responses().text("Hi"), ending, route="xai").usage.output_tokens == output


def test_claudes_text_on_both_sides_of_a_search_is_kept_apart(replay):
    reply = replay("anthropic", "anthropic_text_joined_across_search")
    assert "September 18th.\n\nHere's" in reply.text
    assert (len(reply.citations), reply.notes) == (1, ())


def test_openais_messages_on_both_sides_of_a_search_are_kept_apart(fake):
    form, opening = Responses(), typed("response.output_item.added", item={"type": "message"})
    frames = opening, form.text("I'll look."), opening, form.text("Yes."), form.end("stop")
    assert answer(fake, *frames, route="openai").text == "I'll look.\n\nYes."


@pytest.mark.parametrize(
    ("route", "found"),
    [("anthropic", "https://www.pm.gc.ca/en/about"), ("openai", "https://www.pm.gc.ca/")],
)
def test_a_search_that_is_not_cited_still_shows_what_it_found(replay, fake, route, found):
    reply = replay(route, f"{route}_search_no_sources")
    assert found in [source.url for source in reply.citations]
    assert reply.notes == ("It cited nothing, so its sources are all that its search found.",)
    assert ("web_search_call.action.sources" in fake.calls[0].raw) == (route == "openai")


def test_the_pages_that_groq_opens_are_not_counted_as_searches(replay):
    usage = replay("groq", "groq_browser_search_120b").usage
    assert (usage.searches, usage.input_tokens) == (3, 116_506)
