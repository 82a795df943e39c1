"""Output caps and settings that a model refuses."""

import threading

import pytest

from llm_providers import wire
from llm_providers.budget import Budget
from llm_providers.contract import Request
from llm_providers.messages import asked
from llm_providers.routes import ROUTES
from tests.fake import Reply
from tests.llm_providers import refusals
from tests.llm_providers.support import ask, endpoint, start, updates_of
from tests.support import eventually, rejection

LUNA = "openai/gpt-6-luna"  # it has a price
EXTRA = "Extra inputs are not permitted"
CAPS = {
    "cohere": "too many tokens: max tokens must be less than or equal to 4096, the maximum output "
    "length for this model - received 20000.",
    "anthropic": "max_tokens: 20000 > 4096, which is the maximum allowed number of output tokens "
    "for claude-2025",
    "deepseek": "Invalid max_tokens value, the valid range of max_tokens is [1, 4096]",
    "gemini": "It has a maxOutputTokens value of 20000 but the supported range is from 1 "
    "(inclusive) to 4097 (exclusive).",
    "groq": "`max_completion_tokens` must be less than or equal to `4096`, the maximum value for "
    "`max_completion_tokens` is less than the `context_window` for this model",
    "openai": "max_output_tokens is too large: 20000. This model supports at most 4,096 tokens.",
}


def refusing(fake, word, refusal):
    fake.script = lambda seen: refusal if f'"{word}"' in seen.raw else Reply()


@pytest.mark.parametrize(
    ("route", "model", "cap"),
    [
        ("cohere", "command-a-03-2025", 8192),
        ("cohere", "command-r7b-12-2024", 4096),
        ("vercel", "mistral/mistral-small", 4000),
    ],
)
def test_a_known_cap_is_never_passed(fake, route, model, cap):
    reply = ask(endpoint(fake, route), Request(model, asked("Hello"), max_tokens=20_000))
    assert [seen.limit for seen in fake.calls] == [cap]
    assert reply.notes == (f"Its output limit was {cap:,} tokens, the most that it allows.",)


@pytest.mark.parametrize("route", CAPS)
def test_the_cap_that_a_refusal_names_is_used_and_remembered(fake, route):
    fake.script = lambda seen: rejection(400, CAPS[route]) if seen.limit > 4096 else Reply()
    for _ in range(2):
        assert (
            ask(endpoint(fake, route), Request("m", asked("Hello"), max_tokens=20_000)).error
            is None
        )
    assert [seen.limit for seen in fake.calls] == [20_000, 4096, 4096]


@pytest.mark.parametrize(
    "refusal",
    [
        refusals.groq(413, "tokens per minute (TPM)", "Limit 8000, Requested 20072"),
        rejection(400, "This model's maximum context length is 8000 tokens. You requested 20072."),
    ],
    ids=["a free tier's minute", "a short context"],
)
def test_a_limit_that_counts_the_prompt_too_leaves_the_reply_the_rest(fake, refusal):
    def script(seen):
        return refusal if len(seen.prompt) / 5 + seen.limit > 8000 else Reply()

    fake.script, target = script, endpoint(fake, "groq")
    assert ask(target, Request("m", asked("word " * 1000), max_tokens=20_000)).error is None
    assert 6000 < fake.calls[1].limit < 7000
    assert ask(target, Request("m", asked("word " * 9000))).error.kind == "too_long"
    assert len(fake.calls) == 3


def test_groq_is_given_room_to_think_and_answer(fake):
    for usual_tokens in (500, 1000):
        ask(endpoint(fake, "groq"), usual_tokens=usual_tokens)
    assert [seen.limit for seen in fake.calls] == [4096, 6000]


def test_the_limit_goes_in_the_spelling_that_a_refusal_asks_for(fake):
    message = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    refusing(fake, "max_tokens", rejection(400, message))
    reply = ask(endpoint(fake, "custom"), Request("m", asked("Hello"), max_tokens=900))
    assert (reply.error, fake.calls[1].body["max_completion_tokens"]) == (None, 900)


@pytest.mark.parametrize(("budget_usd", "kind"), [(1, None), (0.02, "budget")])
def test_with_no_limit_a_call_goes_only_if_the_budget_covers_its_longest_reply(
    fake, budget_usd, kind
):
    refusing(fake, "max_tokens", rejection(400, "Unsupported parameter: max_tokens"))
    reply = ask(endpoint(fake, "vercel"), Request(LUNA, asked("Hello")), budget=Budget(budget_usd))
    assert (reply.error and reply.error.kind) == kind
    assert [seen.limit for seen in fake.calls] == [8000] + [None] * (kind is None)


def test_a_limit_that_is_too_low_is_not_thrown_away(fake):
    refusing(fake, "max_tokens", rejection(400, "max_tokens must be at least 16"))
    error = ask(endpoint(fake, "custom"), Request("m", asked("Hello"), max_tokens=5)).error
    assert (error.kind, len(fake.calls)) == ("request", 1)


@pytest.mark.parametrize(
    ("route", "word", "refusal"),
    [
        ("xai", "temperature", rejection(400, "Unsupported parameter: 'temperature'")),
        (
            "mistral",
            "temperature",
            Reply(status=422, body={"detail": [{"loc": ["body", "temperature"], "msg": EXTRA}]}),
        ),
        ("custom", "stream_options", rejection(400, "Unrecognized argument: stream_options")),
        ("custom", "system", rejection(400, "System role not supported")),
        ("gemini", "thinkingConfig", rejection(400, "Thinking is not supported by this model.")),
        ("gemini", "systemInstruction", rejection(400, "Developer instruction is not enabled")),
        ("openrouter", "tools", rejection(404, "No endpoints found that support tool use.")),
    ],
)
def test_a_refused_setting_is_left_out_from_then_on(fake, route, word, refusal):
    refusing(fake, word, refusal)
    request = Request(
        "m", asked("Hello"), "Be brief.", temperature=0.2, search=route == "openrouter"
    )
    replies = [ask(endpoint(fake, route), request) for _ in range(2)]
    assert ([reply.error for reply in replies], len(fake.calls)) == ([None, None], 3)
    assert [len(reply.notes) for reply in replies] == [word in ("temperature", "tools")] * 2
    assert "Be brief." in fake.calls[-1].prompt


def test_a_refusal_that_goes_on_is_resent_only_once_and_teaches_nothing(fake):
    fake.script = lambda seen: rejection(400, "Bad temperature")
    error = ask(endpoint(fake, "custom"), Request("m", asked("Hello"), temperature=1)).error
    assert (error.kind, len(fake.calls)) == ("request", 2)
    fake.script = lambda seen: Reply()
    assert ask(endpoint(fake, "custom"), Request("m", asked("Hello"), temperature=1)).notes == ()


def test_a_temperature_out_of_range_does_not_rule_out_another(fake):
    too_hot = rejection(400, "temperature must be at most 1")
    fake.script = lambda seen: too_hot if seen.body.get("temperature", 0) > 1 else Reply()
    for temperature in (1.8, 0.5):
        ask(endpoint(fake, "cohere"), Request("m", asked("Hello"), temperature=temperature))
    assert [seen.body.get("temperature") for seen in fake.calls] == [1.8, None, 0.5]


def test_calls_that_are_refused_together_are_each_resent(fake):
    release = threading.Event()
    refusal = Reply(status=400, body={"message": "No temperature"}, hold_headers=release)
    refusing(fake, "temperature", refusal)
    calls = [
        start(endpoint(fake, "custom"), Request("m", asked("Hi"), temperature=1)) for _ in range(3)
    ]
    eventually(lambda: len(fake.calls) == 3)
    release.set()
    assert [updates_of(each)[-1].error for each in calls] == [None] * 3


@pytest.mark.parametrize(
    ("model", "takes"), [("gemini-4-hydrogen", False), ("gemini-3.5-flash", True)]
)
def test_a_gemini_model_that_would_ignore_a_temperature_says_so(fake, model, takes):
    reply = ask(endpoint(fake, "gemini"), Request(model, asked("Hello"), temperature=0.2))
    assert ("temperature" in fake.calls[0].raw, not reply.notes) == (takes, takes)


def test_openrouters_search_tool_goes_only_to_models_that_take_tools(fake):
    models = [LUNA, "cohere/command-a", "perplexity/sonar"]
    for model in models:
        ask(endpoint(fake, "openrouter"), Request(model, asked("Hello"), search=True))
    assert ["tools" in seen.body for seen in fake.calls] == [True, False, False]
    assert "disable_search" not in fake.calls[2].body
    assert [wire.can_search(ROUTES["openrouter"], model) for model in models] == [True, False, True]
