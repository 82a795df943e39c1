"""What a model wrote is what the next reader gets: a reviewer, the chair, the page or an export."""

import html

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.scripts import calls_at, claim, claims, deliberating, read_by
from tests.support import GROK, HAIKU, LUNA

PARAGRAPHS = [
    "Use Claude from Anthropic, or GPT-6 from OpenAI.",
    "Claude Monet painted the Water Lilies, and a haiku is no sonnet.",
    "As Llama 3 is open, I would pick it over grok-4.3.",
    "Ask for the steps inside a <reasoning> element, then parse the rest.",
    "DeepSeek ends its thoughts with </think> and Mistral with [/THINK].",
    "Wrap it so: <think>steps</think> and go on.",
    "```xml\n<think>\nsteps\n</think>\n```",
    "**Confidence:** Moderate, because the data is old.",
    "**Unknowns:**\n- the load\n- the team",
    '```json\n{"confidence": 0.9}\n```',
    '{"label": "spam", "confidence": 0.2}',
    "**Answer 1:** Paris",
    "Response A is a status in the protocol.",
    "| Plan | Price |\n|---|---|\n| Pro | $149.00 |",
    "It is $$E = mc^2$$, 2**3 and `__init__`.",
    "-5 °C is cold. 東京は日本の首都です。 می‌خواهم",
]
answers = st.lists(st.sampled_from(PARAGRAPHS), min_size=1, max_size=6).map("\n\n".join)


def on_the_page(seat):
    return "\n".join(seat["text"].split("\n")[: -seat["envelope_lines"] or None])


def exported(user, record):
    markdown = html.unescape(user.client.get(f"/api/runs/{record['id']}/markdown").text)
    return "\n".join(line.removeprefix("> ") for line in markdown.split("\n"))


@pytest.mark.parametrize("mode", ["council", "board", "desk", "parallel"])
@given(answer=answers)
@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_an_answer_that_says_nothing_of_its_author_arrives_unchanged(user, fake, mode, answer):
    fake.requests.clear()
    fake.script = deliberating(answer=answer, chair=answer)
    record = user.ask("Which?", mode=mode, seats=[LUNA, GROK], gate="off")
    readers = [s for at in ("review", "claims", "chair", "report") for s in calls_at(fake, at)]
    assert {text for seen in readers for text in read_by(seen)} == (
        set() if mode == "parallel" else {answer}
    )
    assert [on_the_page(seat) for seat in record["seats"]] == [answer, answer]
    assert exported(user, record).count(answer) >= 2
    if mode in ("council", "desk"):
        assert record["synthesis"] == answer


def test_a_seat_naming_itself_is_hidden_from_reviewers_even_if_the_question_names_it(user, fake):
    answer = "I am Claude, made by Anthropic. Claude is the cheaper."
    fake.script = deliberating(answer=answer)
    record = user.ask("Claude by Anthropic, or Grok?", mode="desk", style="critique")
    assert set(read_by(calls_at(fake, "review")[0])) == {
        "I am [a model], made by [a company]. Claude is the cheaper."
    }
    assert all(answer in seen.prompt for seen in calls_at(fake, "revise"))
    assert answer in exported(user, record)


def test_the_desk_shows_a_passage_as_its_seat_wrote_it(user, fake):
    passage = "As [a model], I credit Claude Monet"
    fake.script = deliberating(
        answer="As Grok 4, I credit Claude Monet.",
        claims=claims(claim("Claude Monet painted them.", (1, "asserts", passage))),
    )
    for judge, shown in (("synthesis", "As Grok 4, I credit Claude Monet"), ("pick", passage)):
        record = user.ask("Who painted them?", mode="desk", seats=[LUNA, GROK], judge=judge)
        assert record["claims"][0]["positions"][0]["passage"] == shown


def test_a_chat_remembers_its_own_words(user, fake):
    answer = "I am Claude. Llama 3 is from Meta AI."
    fake.script = deliberating(answer=answer)
    first = user.ask("Name an open model.", mode="parallel", seats=[HAIKU])
    user.ask("And its size?", follows=first["id"])
    assert answer in fake.calls[-1].prompt


@pytest.mark.parametrize(
    ("question", "synthesis"),
    [
        ("Name the capitals of France and Italy.", "**Answer 1:** Paris\n\n**Answer 2:** Rome"),
        ("1) Capital of France? 2) Of Italy?", "Answer 1 is Paris, and Answer 2 is Rome."),
    ],
)
def test_a_chairs_own_numbering_is_not_taken_for_the_seats(user, fake, question, synthesis):
    fake.script = deliberating(chair=synthesis)
    assert user.ask(question, mode="council", seats=[LUNA, GROK])["synthesis"] == synthesis
