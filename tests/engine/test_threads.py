"""A conversation: each seat keeps its own turns, and the whole is stored and listed once."""

import pytest
import sqlalchemy as sa

from consensus.store.tables import attachments, events
from tests.fake import Reply, ballot
from tests.scripts import SYNTHESIS, deliberating
from tests.support import GROK, HAIKU, LUNA, rejection, votes

GEMINI = "gemini:gemini-4-hydrogen"


def in_its_own_words(seen):
    return Reply(ballot(reason=f"Reply {len(seen.turns) // 2 + 1} of {seen.route}."))


def talk(user, *questions, **first):
    runs = [user.ask(questions[0], **{"seats": [HAIKU, LUNA]} | first)]
    for question in questions[1:]:
        runs.append(user.ask(question, follows=runs[-1]["id"], mode=runs[0]["mode"]))
    return [run["id"] for run in runs]


def last_call(fake, route):
    return [call for call in fake.calls if call.route == route][-1]


def test_each_seat_gets_its_own_replies_as_its_own_turns(user, fake):
    fake.script = in_its_own_words
    talk(user, "One?", "Two?", "Three?", seats=[HAIKU, LUNA, GEMINI])
    for route in ("anthropic", "openai", "gemini"):
        roles, texts = zip(*last_call(fake, route).turns, strict=True)
        assert roles == ("user", "assistant") * 2 + ("user",)
        assert texts[1::2] == tuple(ballot(reason=f"Reply {n} of {route}.") for n in (1, 2))
        assert [text.split()[-1] for text in texts[::2]] == ["One?", "Two?", "Three?"]
        assert "The council agrees" in texts[2]
        assert "Because: Reply 1 of" in texts[2]


def test_side_by_side_a_seat_reads_the_others_and_not_itself_again(user, fake):
    fake.script = lambda seen: Reply(f"Words of {seen.route}")
    talk(user, "One?", "Two?", mode="parallel")
    prompt = last_call(fake, "openai").prompt
    assert (prompt.count("Words of openai"), prompt.count("Words of anthropic")) == (1, 1)


def test_a_seat_that_missed_a_turn_is_told_of_it(user, fake):
    fake.script = votes(openai=rejection(400, "No"))
    (first,) = talk(user, "One?")
    fake.script = votes()
    user.ask("Two?", follows=first)
    ((_, text),) = last_call(fake, "openai").turns
    assert text.startswith("Asked earlier: One?\nThe result: AGREE.")


def test_a_council_goes_on_to_a_vote_and_its_reviews_stay_blind(user, fake):
    fake.script = deliberating()
    _, second = talk(user, "Which?", "Why?", mode="council", seats=[HAIKU, LUNA, GROK])
    assert {len(call.turns) for call in fake.calls if "You review" in call.prompt} == {1}
    fake.script = votes(Reply("VOTE: Go"))
    vote = user.ask("So which?", follows=second, mode="vote", options=["Rust", "Go"])
    turns = last_call(fake, "xai").turns
    assert (vote["answer"], len(turns), SYNTHESIS in turns[-1][1]) == ("Go", 5, True)


def test_a_document_stands_in_the_turn_that_brought_it(user, fake):
    (first,) = talk(user, "One?", documents=[{"name": "a", "text": "Apples"}])
    second = user.ask("Two?", follows=first, documents=[{"name": "a", "text": "Pears"}])
    user.ask("Three?", follows=second["id"], documents=second["documents"], carry_documents=False)
    asked = [text for _, text in last_call(fake, "openai").turns[::2]]
    assert [("Apples" in text, "Pears" in text) for text in asked] == [
        (True, False),
        (False, True),
        (False, False),
    ]


def test_one_that_outgrows_a_seat_is_told_before_paying(user, fake):
    long = Reply("1 " * 140_000, chunk_characters=10**5)
    fake.script = deliberating(answer=lambda seen: long if seen.route == "perplexity" else None)
    (first,) = talk(user, "One?", mode="council", seats=[HAIKU, "perplexity:perplexity/sonar"])
    fake.requests.clear()
    message = user.refused(question="Two?", follows=first)
    assert message.startswith("The conversation has grown to about 1")
    assert ("sonar (127,072)" in message, "haiku" in message, len(fake.calls)) == (True, False, 0)


@pytest.mark.both_stores
def test_it_is_one_thread_from_any_turn_and_is_listed_once(user):
    ids = talk(user, "Is it apples?", "Is it pears?", "Is it plums?")
    alone = user.ask("Is it figs?", seats=[HAIKU])["id"]
    assert [user.get(f"runs/{each}/thread") for each in ids] == [{"runs": ids}] * 3
    assert user.get(f"runs/{alone}/thread") == {"runs": [alone]}
    other, listed = user.get("runs?threads=true")["runs"]
    cost = pytest.approx(sum(user.record(each)["cost_usd"] for each in ids))
    assert (other["id"], other["conversation"], listed["id"]) == (alone, None, ids[2])
    assert listed["conversation"] == {"title": "Is it apples?", "turns": 3, "cost_usd": cost}
    assert [run["id"] for run in user.get("runs?threads=true&q=pears")["runs"]] == [ids[1]]
    assert len(user.get("runs")["runs"]) == 4


@pytest.mark.both_stores
def test_it_holds_together_through_branches_and_deletions(user, engine):
    first, second, third = talk(user, "One?", "Two?", "Three?")
    branch = user.ask("Or else?", follows=second)["id"]
    user.client.delete(f"/api/runs/{second}")
    assert user.get(f"runs/{first}/thread")["runs"] == [first, branch]
    assert user.get(f"runs/{third}/thread")["runs"] == [first, third]
    turns = user.get(f"runs/{third}/transcript")["turns"]
    assert [turn["question"] for turn in turns] == ["One?", "Two?", "Three?"]
    user.client.delete(f"/api/runs/{third}/thread")
    assert (user.get("runs")["runs"], engine.database.rows(attachments.select())) == ([], [])
    assert user.client.get(f"/api/runs/{third}/thread").status_code == 404


def test_an_earlier_reply_is_not_stored_again_with_every_turn(user, fake, engine):
    fake.script = lambda seen: Reply(
        f"{len(seen.turns)} said " + "word " * 200, chunk_characters=9999
    )
    talk(user, *(f"Turn {n}?" for n in range(8)), mode="parallel", seats=[LUNA])
    started = engine.database.rows(sa.select(events.c.data).where(events.c.seq == 1))
    assert not any("said" in row.data for row in started)
    assert len(engine.database.rows(attachments.select())) == 7
