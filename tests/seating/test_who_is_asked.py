"""Runs that go on from another, and chairs, reach only the models that the user chose."""

from tests.checks.support import DRAFT, checking
from tests.fake import COURT
from tests.scripts import calls_at, deliberating
from tests.support import GROK, LUNA

PRIVATE = [{"name": "plan", "text": "Not for everyone."}]


def asked_again(user, record, **body):
    return user.finish(user.post(f"runs/{record['id']}/again", 202, **body)["id"])


def test_a_vote_put_to_the_council_stays_with_its_own_models(user, fake):
    fake.script = deliberating()
    council = asked_again(user, user.ask(seats=[LUNA, GROK], documents=PRIVATE), mode="council")
    assert (council["mode"], council["documents"]) == ("council", PRIVATE)
    assert {seen.seat for seen in fake.calls} == {LUNA, GROK}


def test_the_whole_court_put_to_the_council_spreads_over_its_providers(user, fake):
    fake.script = deliberating()
    council = asked_again(user, user.ask(), mode="council")
    assert [seat["provider"] for seat in council["seats"]] == list(COURT[:6])


def test_asking_again_with_research_keeps_the_seats_and_weights(user, fake):
    again = asked_again(user, user.ask(seats=[LUNA, GROK], weights={"xai": 7}), research=True)
    assert again["council"]["weights"] == {"openai": 2, "xai": 7}
    assert ["tools" in seen.body for seen in fake.calls] == [False, False, True, True]


def test_a_packs_chair_gives_way_when_its_provider_is_not_kept(user, fake):
    fake.script = deliberating()
    user.post("packs", name="mine", mode="council", seats=[LUNA, GROK, "xai:grok-4.7"], chair=LUNA)
    user.ask(council="mine", providers=["xai"])
    assert {seen.route for seen in fake.calls} == {"xai"}
    user.ask(council="mine", providers=["xai"], chair=LUNA)
    assert calls_at(fake, "chair")[-1].seat == LUNA


def test_so_does_the_chair_of_a_pack_in_a_file(command, fake, tmp_path):
    fake.script = deliberating()
    pack = f"mode: council\nchair: {LUNA}\nseats: [{LUNA}, {GROK}, xai:grok-4.7]"
    (tmp_path / "mine.yaml").write_text(pack)
    assert command("ask", "Which?", "--council=mine.yaml", "--provider=xai").exit_code == 0
    assert {seen.route for seen in fake.calls} == {"xai"}


def test_a_check_takes_its_seats_from_a_pack_in_a_file(command, fake, tmp_path):
    fake.script = checking()
    (tmp_path / "mine.yaml").write_text(f"seats: [{GROK}]")
    (tmp_path / "draft.md").write_text(DRAFT)
    assert "14" in command("check", "draft.md", "--yes", "--council=mine.yaml").output
    assert {seen.seat for seen in fake.calls} == {GROK}


def test_a_follow_up_leaves_unmasked_the_models_that_its_thread_is_about(user, fake):
    fake.script = deliberating(answer="Claude is cheaper than Gemini.")
    first = user.ask("Compare Claude and Gemini.", mode="council", seats=[LUNA, GROK])
    user.ask("Which is cheaper?", follows=first["id"])
    assert "Claude is cheaper than Gemini." in calls_at(fake, "chair")[-1].prompt
