import re
import threading
from collections import Counter

import pytest

from tests.fake import Reply
from tests.scripts import (
    REPORT,
    SYNTHESIS,
    calls_at,
    deliberating,
    for_route,
    in_order_shown,
    ranking,
    read_by,
)
from tests.support import GROK, HAIKU, LUNA, MISTRAL, SONNET, eventually, rejection, seat_of, votes

OPEN = "SQLite or PostgreSQL?"


@pytest.fixture(autouse=True)
def scripted(fake):
    fake.script = deliberating()


def test_six_reviewers_that_prefer_what_they_read_first_tie_exactly(user):
    record = user.ask(OPEN, mode="council", pace="patient")
    assert [(r["score"], r["place"], r["tied"]) for r in record["ranking"]] == [(0.5, 1, True)] * 6
    assert len({seat["provider"] for seat in record["seats"]}) == 6
    assert (record["synthesis"], record["caveat"]) == (SYNTHESIS, None)


def test_review_is_blind_and_every_answer_holds_every_position_once(user, fake):
    fake.script = deliberating(
        answer=lambda s: f"I am {s.model}, and I pick {sum(s.seat.encode())}."
    )
    record = user.ask(OPEN, mode="council", pace="patient")
    reviews = calls_at(fake, "review")
    assert all(f"pick {sum(seen.seat.encode())}." not in seen.prompt for seen in reviews)
    held = Counter(pair for seen in reviews for pair in enumerate(read_by(seen)))
    assert len(held) == 30 and set(held.values()) == {1}
    for seen in reviews + calls_at(fake, "chair"):
        for seat in record["seats"]:
            assert seat["model"].partition(":")[2] not in seen.prompt


def test_the_best_liked_answer_comes_first_and_the_chair_reads_it_first(user, fake):
    def review(seen):
        order = sorted(zip(read_by(seen), "ABCDE", strict=True), key=lambda p: "best" not in p[0])
        return ranking(letter for _, letter in order)

    chair = "## Answer\n\nAnswer 1 has it."
    fake.script = deliberating(answer=for_route(xai="The best."), review=review, chair=chair)
    record = user.ask(OPEN, mode="council", pace="patient")
    assert (record["ranking"][0]["seat"], record["ranking"][0]["score"]) == (GROK, 1)
    assert read_by(calls_at(fake, "chair")[0])[0] == "The best."
    assert record["synthesis"].endswith(f"{seat_of(record, GROK)['title']} has it.")


def test_two_answers_are_not_ranked_and_one_is_not_called_a_synthesis(user, fake):
    two = user.ask(OPEN, mode="council", seats=[HAIKU, LUNA])
    assert (two["ranking"], two["synthesis"]) == ([], SYNTHESIS)
    assert "fewer than three" in two["ranking_note"]
    fake.script = deliberating(answer=for_route(openai=rejection()))
    one = user.ask(OPEN, mode="council", seats=[HAIKU, LUNA])
    assert (one["headline"], one["synthesis"]) == ("One answer", None)
    assert one["caveat"] == "Partial run: 1 of 2 seats failed to answer."


def test_a_failure_in_each_stage_is_named_in_the_first_line(user, fake):
    fake.script = deliberating(
        answer=for_route(xai=rejection()),
        review=for_route(openai="They are all fine.", mistral=rejection()),
        restate="Still fine.",
        chair=for_route(anthropic=rejection(402, "No credit")),
    )
    record = user.ask(OPEN, mode="council", pace="patient")
    assert record["synthesis"].splitlines()[0] == (
        "Partial run: 1 of 6 seats failed to answer, 2 reviews failed and the chair failed, "
        "so a stand-in took over."
    )
    assert record["chairing"]["stand_in"]
    kinds = sorted(failure["error"]["kind"] for failure in record["failures"])
    assert kinds == ["auth", "auth", "credit", "unreadable"]
    markdown = user.client.get(f"/api/runs/{record['id']}/markdown").text
    assert markdown.startswith("**Partial run:") and "standing in for the chair" in markdown


def test_a_run_with_no_answer_fails_with_the_cause(user, fake):
    fake.script = votes(rejection())
    record = user.ask(OPEN, mode="council")
    assert record["status"] == "failed" and "Invalid API key" in record["error"]


def test_at_steady_a_late_review_counts_but_the_chair_does_not_wait_for_it(user, fake):
    late = threading.Event()
    slow = lambda s: Reply(in_order_shown(s), hold=late) if s.route == "xai" else None  # noqa: E731
    fake.script = deliberating(review=slow)
    run_id = user.start(OPEN, mode="council")
    eventually(lambda: user.record(run_id)["synthesis"])
    late.set()
    record = user.finish(run_id)
    assert {ranked["ballots"] for ranked in record["ranking"]} == {5}
    assert record["chair_ranking"] != record["ranking"]
    assert GROK in [review["seat"] for review in record["reviews"] if review["late"]]


def test_at_quick_a_late_answer_is_shown_but_is_not_ranked_and_does_not_review(user, fake):
    late = threading.Event()
    fake.script = deliberating(answer=for_route(xai=Reply("A tardy answer, in full.", hold=late)))
    run_id = user.start(OPEN, mode="council", pace="quick")
    eventually(lambda: user.record(run_id)["synthesis"])
    late.set()
    record = user.finish(run_id)
    assert (
        seat_of(record, GROK)["late"]
        and seat_of(record, GROK)["text"] == "A tardy answer, in full."
    )
    assert GROK not in [each["seat"] for each in record["ranking"] + record["reviews"]]
    assert "too late" in record["caveat"]


def test_seats_roles_chair_and_limits_can_be_set(user, fake):
    seats = [{"model": HAIKU, "role": "Speak as a librarian."}, LUNA, MISTRAL]
    user.ask(OPEN, mode="council", seats=seats, chair=GROK, max_tokens=321, temperature=0.3)
    assert [seen.seat for seen in fake.calls if "librarian" in seen.prompt] == [HAIKU]
    assert [seen.seat for seen in calls_at(fake, "chair")] == [GROK]
    mistral = next(seen.body for seen in fake.calls if seen.route == "mistral")
    assert (mistral["max_tokens"], mistral["temperature"]) == (321, 0.3)


def test_an_open_question_put_to_the_vote_is_offered_the_council(user, fake):
    fake.script = votes("ABSTAIN", xai="AGREE")
    assert "council" in user.ask(OPEN)["offers"]


def test_an_exported_council_imports_as_the_same_result(user):
    record = user.ask(OPEN, mode="council", pace="patient")
    copy = user.record(user.post("runs/import", 201, **record)["id"])
    assert copy | {"id": ""} == record | {"id": ""}


def test_the_board_hears_a_third_partys_idea_and_reports_in_five_parts(user, fake):
    record = user.ask("Fresh dog food.", mode="board", pace="patient")
    assert len({seat["provider"] for seat in record["seats"]}) == 5
    assert all("A third party has proposed" in seen.prompt for seen in fake.calls)
    assert len(calls_at(fake, "review")) == 5 and record["ranking"] == []
    assert record["synthesis"] == REPORT and len(record["kill_criteria"]) == 2


@pytest.mark.parametrize(
    "flawed",
    [
        REPORT.partition("## Kill")[0],
        REPORT + "\n\nGood luck, you have got this!",
        REPORT + "\n\n## Verdict\n\nGo ahead.",
        REPORT.replace("3. Shops are near.\n", ""),
    ],
)
def test_a_flawed_report_is_asked_for_once_more(user, fake, flawed):
    fake.script = deliberating(
        report=lambda seen: REPORT if "first draft" in seen.prompt else flawed
    )
    assert user.ask("Fresh dog food.", council="board-fast")["synthesis"] == REPORT
    assert len(calls_at(fake, "report")) == 2


def test_a_report_that_is_twice_shapeless_is_a_failure(user, fake):
    fake.script = deliberating(report="I love it.")
    record = user.ask("Fresh dog food.", council="board-fast")
    assert record["synthesis"] is None and record["failures"][0]["error"]["kind"] == "unreadable"


def test_an_edited_persona_replaces_the_built_in_one_until_it_is_deleted(user, fake):
    user.client.put("/api/personas/devils-advocate", json={"title": "Critic", "role": "Be icy."})
    assert user.ask("Dog food.", council="board-fast")["seats"][0]["name"] == "Critic"
    assert "Be icy." in fake.calls[0].prompt
    user.client.delete("/api/personas/devils-advocate")
    assert user.ask("Dog food.", council="board-fast")["seats"][0]["name"] == "Devil's Advocate"


def test_the_board_command_asks_for_the_idea_and_saves_everything(command, fake, tmp_path):
    result = command(
        "board", f"--persona=realist:{HAIKU}", f"--persona=chair:{LUNA}", stdin="Dog food"
    )
    assert result.exit_code == 0 and "Kill criteria" in result.stdout
    (saved,) = (tmp_path / "outputs").iterdir()
    text = saved.read_text()
    assert re.fullmatch(r"\d{8}-\d{6}-dog-food\.md", saved.name)
    assert text.count("): answer") == text.count("): review") == 5
    assert f"Realist ({HAIKU})" in text and "Churn is high" in text
    assert calls_at(fake, "report")[0].seat == LUNA


def test_the_board_previews_fits_a_budget_or_says_that_it_cannot(command, fake, tmp_path):
    def estimate(*flags):
        return float(
            re.search(r"about \$([\d.]+)", command("board", "--preview", *flags).stdout)[1]
        )

    assert estimate("--budget=0.02") <= 0.02 < estimate()
    (tmp_path / "board.yaml").write_text("budget_usd: 0.02\n")
    assert estimate("--config=board.yaml") <= 0.02
    fast = command("board", "--preview", "--fast").stdout.splitlines()
    assert [line.partition(":")[0] for line in fast] == ["Devil's Advocate", "Chair", "Estimate"]
    assert SONNET in fast[0]
    hopeless = command("board", "--idea=x", "--budget=0.00001")
    assert hopeless.exit_code == 2 and "No choice of models fits" in hopeless.stderr
    assert fake.calls == []


def test_the_terminal_shows_the_synthesis_and_who_ranked_whom(command):
    shown = command("ask", OPEN, "--mode=council", "--pace=patient").stdout
    assert "Use SQLite." in shown and shown.count("Tied 1st") == 12 and " > " in shown


def test_a_flawed_report_is_kept_if_asking_again_fails(user, fake):
    flawed = REPORT.replace("3. Shops are near.\n", "")
    fake.script = deliberating(
        report=lambda s: rejection() if "first draft" in s.prompt else flawed
    )
    record = user.ask("Fresh dog food.", mode="board")
    assert record["synthesis"] == flawed and "exactly three objections" in record["sentence"]
    assert len(calls_at(fake, "report")) == 2


def test_a_follow_up_keeps_the_limits_and_a_pack_its_exclusions(user):
    user.post("packs", name="few", without=["xai"], budget_usd=0.5, max_tokens=500)
    first = user.ask(council="few", without=[])
    council = user.ask(follows=first["id"], mode="council")["council"]
    assert "xai" not in first["council"]["weights"]
    assert (council["budget_usd"], council["max_tokens"]) == (0.5, 500)
