"""A batch keeps to its budget, says what it lacks, and asks just that when it is resumed."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import requests

from consensus.store.named import NamedItems
from tests.batches.test_batch_columns import upload
from tests.batches.test_batches import results
from tests.fake import Reply, ballot
from tests.support import GROK, HAIKU, LUNA, eventually, rejection, votes
from tests.team.test_team import on_postgres, team  # noqa: F401

THREE = [HAIKU, LUNA, GROK]
SEATS = [f"--seat={seat}" for seat in THREE]
NO_CREDIT = rejection(402, "Insufficient credit")


def claims(rows):
    return "\n".join(f"Claim {n}" for n in range(rows))


def row_of(seen):
    return int(seen.prompt.rpartition("Claim ")[2].split()[0])


def of_tokens(tokens):
    return Reply(ballot(reason="Because."), thinking="hmm " * tokens, chunk_characters=20_000)


def at_rest(user, batch):
    path = f"batches/{batch['id']}"
    eventually(lambda: user.get(path)["status"] != "running", 90)
    return user.get(path)


def run(user, batch, **body):
    user.post(f"batches/{batch['id']}/start", 202, **body)
    return at_rest(user, batch)


def test_very_long_replies_never_take_a_batch_over_its_budget(command, fake, tmp_path):
    fake.metered, fake.script = True, votes(of_tokens(12_000))
    (tmp_path / "q.txt").write_text(claims(12))
    for budget in (0.1, 0.3):
        result = command("batch", "q.txt", *SEATS, f"--budget={budget}")
        assert budget / 2 < fake.bill <= budget
        assert result.exit_code == 1 and "is spent" in result.stderr
    assert "AGREE" in {row["verdict"] for row in results(tmp_path) if not row["failed_seats"]}


@pytest.mark.parametrize("rows", [3, 12])
def test_a_budget_a_little_above_the_estimate_finishes_every_row(user, fake, rows):
    fake.metered, fake.script = True, votes(of_tokens(400))
    user.set(seats=THREE)
    batch = upload(user, claims(rows), "q.txt").json
    batch = run(user, batch, budget_usd=(budget := 1.1 * batch["remaining_usd"]))
    assert (batch["standing"], batch["problem"], len(fake.calls)) == ("Finished", None, 3 * rows)
    assert batch["cost_usd"] == pytest.approx(fake.bill, rel=0.01) and fake.bill <= budget


def test_a_reply_too_long_for_its_rows_share_is_asked_again_with_more(user, fake):
    fake.metered = True
    fake.script = lambda seen: of_tokens(12_000 if row_of(seen) == 1 else 10)
    user.set(seats=[HAIKU])
    batch = upload(user, claims(4), "q.txt").json
    batch = run(user, batch, budget_usd=(budget := 50 * batch["row_usd"]))
    assert (batch["standing"], len(fake.calls)) == ("Finished", 5) and fake.bill <= budget


def test_a_budget_too_small_to_begin_is_not_called_spent(command, fake, tmp_path):
    (tmp_path / "q.txt").write_text(claims(2))
    result = command("batch", "q.txt", *SEATS, "--budget=0.0001")
    assert "too little for one question" in result.stderr and "spent" not in result.stderr
    assert (result.exit_code, fake.calls) == (1, [])


def test_seats_of_unknown_price_finish_a_batch(user, fake):
    user.set(seats=["mistral:unheard-of"])
    assert run(user, upload(user, claims(10), "q.txt").json)["done"] == len(fake.calls) == 10


@pytest.mark.both_stores
def test_a_provider_out_of_credit_is_reported_and_alone_asked_again(command, user, fake, tmp_path):
    def script(seen):
        return NO_CREDIT if seen.route == "xai" and row_of(seen) >= 4 else Reply()

    fake.script = script
    (tmp_path / "q.txt").write_text(claims(12))
    result = command("batch", "q.txt", *SEATS)
    lacking = [n for n, row in enumerate(results(tmp_path)) if row["failed_seats"] == GROK]
    assert {*range(4, 12)} <= {*lacking} and result.exit_code == 1
    assert result.stdout.startswith(f"Seats are missing from {len(lacking)} rows (grok-4.3 in ")
    assert f"{12 - len(lacking)} of 12 questions done" in result.stdout
    assert "grok-4.3 failed: Insufficient credit" in result.stderr
    (batch,) = user.get("batches")["batches"]
    assert (batch["standing"], batch["missing"]) == ("Incomplete", {GROK: len(lacking)})
    fake.script, asked = votes(), len(fake.calls)
    assert command("batch", "q.txt", *SEATS).exit_code == 0
    again = sorted((row_of(seen), seen.seat) for seen in fake.calls[asked:])
    assert again == [(row, GROK) for row in lacking]
    assert {(row[GROK], row["failed_seats"]) for row in results(tmp_path)} == {("AGREE", "")}


def test_a_seat_that_fails_in_the_argument_is_missing_too(user, fake):
    def script(seen):
        if seen.route != "xai":
            return Reply()
        first = sum(call.route == "xai" for call in fake.calls) == 1
        return Reply(ballot("DISAGREE")) if first else rejection(400, "No")

    fake.script = script
    user.post("packs", name="two", seats=THREE, rounds=2)
    batch = run(user, upload(user, claims(1), "q.txt", council="two").json)
    assert (batch["standing"], batch["missing"]) == ("Incomplete", {GROK: 1})
    fake.script, asked = votes(), len(fake.calls)
    assert run(user, batch)["standing"] == "Finished"
    assert [seen.seat for seen in fake.calls[asked:]] == [GROK]


def test_a_batch_in_which_everything_failed_is_not_finished(user, fake):
    fake.script = votes(rejection())
    user.set(seats=[HAIKU])
    batch = run(user, upload(user, "question,truth\nA,1\nB,0").json)
    assert (batch["status"], batch["standing"], batch["done"]) == ("paused", "Failed", 0)
    assert "Invalid API key" in batch["problem"] and "undecided" not in batch["sentence"]


def test_a_double_click_makes_one_batch_and_starts_it_once(user, fake):
    fake.script = votes(Reply(hold=(hold := threading.Event())))
    user.set(seats=[HAIKU])

    def click(_):
        batch = upload(user, claims(3), "q.txt").json
        return user.post(f"batches/{batch['id']}/start", 202, budget_usd=1)

    with ThreadPoolExecutor(2) as pool:
        batch, _ = pool.map(click, range(2))
    user.post(f"batches/{batch['id']}/start", 409, budget_usd=5)
    hold.set()
    assert at_rest(user, batch)["done"] == len(fake.calls) == 3
    assert len(user.get("batches")["batches"]) == 1


def test_an_upload_keeps_the_budget_of_a_start_that_overtakes_it(user, fake, monkeypatch):
    fake.script = votes(Reply(hold=(hold := threading.Event())))
    user.set(seats=[HAIKU])
    path = f"batches/{(batch := upload(user, claims(3), 'q.txt').json)['id']}"
    put = NamedItems.put

    def overtaken(*arguments):
        user.post(f"{path}/start", 202, budget_usd=1)
        put(*arguments)

    monkeypatch.setattr(NamedItems, "put", overtaken)
    upload(user, claims(3), "q.txt")
    hold.set()
    assert at_rest(user, batch)["council"]["budget_usd"] == 1


def test_a_budget_lowered_in_a_short_pause_holds(user, fake):
    fake.script = votes(Reply(hold=(hold := threading.Event())))
    user.set(seats=[HAIKU])
    path = f"batches/{(batch := upload(user, claims(12), 'q.txt').json)['id']}"
    user.post(f"{path}/start", 202)
    eventually(lambda: len(fake.calls) == 8)
    user.post(f"{path}/pause")
    user.post(f"{path}/start", 202, budget_usd=0.001)
    hold.set()
    assert at_rest(user, batch)["done"] == len(fake.calls) == 8


def test_the_time_left_allows_for_a_rate_limit(user, fake, environ):
    user.set(seats=[HAIKU])
    assert upload(user, claims(40), "q.txt").json["estimate"].endswith(" s")
    environ["ANTHROPIC_REQUESTS_PER_MINUTE"] = "10"
    batch = upload(user, claims(40), "q.txt").json
    assert batch["estimate"].endswith("in about 3 min")
    user.post(f"batches/{batch['id']}/start", 202)
    eventually(lambda: user.get(f"batches/{batch['id']}")["done"] == 10)
    eventually(lambda: "About 3 minutes left." in user.get(f"batches/{batch['id']}")["sentence"])


def test_a_raised_output_limit_finishes_the_same_batch(command, user, fake, tmp_path):
    fake.metered, fake.script = True, votes(xai=of_tokens(900))
    (tmp_path / "q.txt").write_text(claims(2))
    endings = []
    for limit in (600, 2000, 2000):
        user.post("packs", name="Mine", seats=THREE, max_tokens=limit)
        endings.append(command("batch", "q.txt", "--council=Mine").exit_code)
    assert endings == [1, 0, 0]
    assert [(seen.seat, seen.limit) for seen in fake.calls[6:]] == [(GROK, 2000)] * 2


def test_resuming_is_priced_by_the_seats_that_are_missing(user, fake):
    fake.script = votes(openai=NO_CREDIT)
    user.set(seats=THREE)
    batch = run(user, upload(user, claims(2), "q.txt").json)
    alone = user.post("estimate", question="Claim 0", seats=[LUNA])["record"]["estimate"][
        "cost_usd"
    ]
    assert batch["remaining_usd"] == pytest.approx(2 * alone, rel=0.02)


@on_postgres
def test_the_budget_holds_on_workers_when_one_is_killed(team, user, fake):  # noqa: F811
    fake.metered, hold = True, threading.Event()

    def script(seen):
        is_cut_off = row_of(seen) and not hold.is_set()
        return replace(of_tokens(100), hold=hold) if is_cut_off else of_tokens(6000)

    fake.script = script
    user.post("packs", name="one", seats=[LUNA])
    (site,), (first,) = team(1, 1)
    batch = upload(user, claims(40), "q.txt", council="one").json
    budget = 100 * batch["row_usd"]
    requests.post(f"{site}/batches/{batch['id']}/start", json={"budget_usd": budget})
    eventually(lambda: len(fake.calls) > 2 and 1 in map(row_of, fake.calls), 60)
    eventually(lambda: any(call["thinking"] for call in user.record(f"{batch['id']}-2")["calls"]))
    first.kill()
    first.wait()
    hold.set()
    team(0, 1)
    batch = at_rest(user, batch)
    assert "is spent" in batch["problem"] and batch["done"] > 1 and fake.bill <= budget
