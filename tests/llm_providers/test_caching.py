"""A document that is read again is marked for the vendors' caches, and no other is."""

import pytest

from tests.fake import Reply
from tests.fake.server import list_price
from tests.support import HAIKU, LUNA, rejection, votes

CACHING = ("anthropic", "openai", "gemini", "mistral", "groq")
DOCUMENTS = [{"name": "report.md", "text": "word " * 40_000}]


def test_three_rounds_cost_little_more_than_half_their_input(user, fake):
    fake.keep_caches()
    fake.script = votes(xai="DISAGREE")
    record = user.ask(documents=DOCUMENTS, rounds=3, budget_usd=20)
    calls = [seen for seen in fake.calls if seen.route in CACHING]
    paid, plain = (sum(list_price(s, output=False, cached=c) for s in calls) for c in (True, False))
    assert len(calls) == 3 * 9 and paid <= 0.55 * plain
    assert all(seen.cached[0] > 49_000 for seen in calls[9:])
    assert record["cost_usd"] == pytest.approx(fake.bill, rel=0.01)


@pytest.mark.parametrize("mode", ["vote", "council"])
def test_what_is_read_once_pays_no_surcharge(user, fake, mode):
    fake.keep_caches()
    user.ask(mode=mode, documents=DOCUMENTS, seats=[HAIKU, LUNA])
    assert {seen.cached[1] for seen in fake.calls} == {0}


def test_a_long_tables_rules_are_kept(command, fake, tmp_path):
    fake.keep_caches()
    (tmp_path / "q.txt").write_text("\n".join(f"Claim {n}" for n in range(14)))
    (tmp_path / "rules.md").write_text("word " * 2000)
    command("batch", "q.txt", f"--seat={HAIKU}", "--file=rules.md")
    assert sum(seen.cached[0] > 2000 for seen in fake.calls) == 13


def test_a_server_that_refuses_the_mark_is_asked_without(user, fake):
    refusal = rejection(400, "Unknown parameter: 'prompt_cache_options'")
    fake.script = lambda seen: refusal if "prompt_cache" in seen.raw else Reply()
    assert user.ask(documents=DOCUMENTS, rounds=2, seats=[LUNA])["verdict"] == "AGREE"
