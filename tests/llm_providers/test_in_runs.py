"""What providers' limits and habits come to in a vote, a batch or a chat."""

import csv
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from tests.fake import Reply, ballot
from tests.llm_providers import refusals
from tests.llm_providers.support import in_turn
from tests.scripts import calls_at, deliberating
from tests.support import COHERE, HAIKU, QUESTION, eventually, rejection, seat_of, votes

FLASH = "gemini:gemini-3.5-flash-lite"
ASKED = {"role": "user", "content": QUESTION}
RECORDING = {"type": "input_audio", "input_audio": {"data": "AAAA", "format": "wav"}}


@pytest.fixture
def batch(command, tmp_path):
    """Runs a batch of so many rows, and gives the votes of each seat."""

    def run(rows, *seats):
        (tmp_path / "q.txt").write_text("\n".join(f"Claim {n}" for n in range(rows)))
        command("batch", "q.txt", "--out=out.csv", *(f"--seat={seat}" for seat in seats))
        results = list(csv.DictReader((tmp_path / "out.csv").open(encoding="utf-8-sig")))
        return [Counter(row[seat] for row in results) for seat in seats]

    return run


@pytest.fixture
def chat(site):
    return openai.OpenAI(base_url=f"{site}/v1", api_key="unused").chat.completions.create


def test_a_spent_quota_is_named_at_once_and_retry_asks_again(user, fake):
    fake.script = votes(gemini=refusals.GEMINI_DAILY)
    *_, record = (user.ask(seats=[HAIKU, FLASH]) for _ in range(2))
    assert seat_of(record, FLASH)["error"]["message"].startswith("The daily quota is spent: ")
    assert sum(seen.seat == FLASH for seen in fake.calls) == 1
    fake.script = votes()
    assert seat_of(user.then(record, "resume", seats=[FLASH]), FLASH)["vote"] == "AGREE"


def test_checking_the_keys_forgets_that_credit_was_spent(user, fake, only, command):
    only("anthropic")
    fake.script = in_turn(rejection(400, "Your credit balance is too low"), Reply())
    assert user.ask(seats=[HAIKU])["verdict"] == "NO_QUORUM"
    command("doctor")
    assert user.ask(seats=[HAIKU])["verdict"] == "AGREE"


def test_a_spent_daily_quota_costs_a_batch_one_call(batch, fake):
    fake.script = votes(gemini=refusals.GEMINI_DAILY)
    batch(16, HAIKU, FLASH)
    assert sum(seen.seat == FLASH for seen in fake.calls) == 1
    fake.script = votes()
    assert batch(16, HAIKU, FLASH) == [{"AGREE": 16}] * 2


def test_a_rate_limited_model_keeps_no_row_from_a_gateways_other_models(batch, fake, only):
    only("openrouter")
    busy, others = "openrouter:a/busy", ["openrouter:b/idle", "openrouter:c/idle"]
    eight_at_once, recovered = threading.Event(), threading.Event()

    def sent(seat):
        return sum(seen.seat == seat for seen in fake.calls)

    def script(seen):
        if seen.seat != busy:
            return Reply(hold=eight_at_once)
        return refusals.UPSTREAM if sent(busy) == 1 else Reply(hold=recovered)

    fake.script = script
    with ThreadPoolExecutor(1) as pool:
        finished = pool.submit(batch, 16, busy, *others)
        try:
            eventually(lambda: [sent(seat) for seat in others] == [8, 8])
            eight_at_once.set()
            eventually(lambda: [sent(seat) for seat in others] == [16, 16])
        finally:
            eight_at_once.set()
            recovered.set()
    assert finished.result() == [{"AGREE": 16}] * 3


def test_every_row_finishes_on_a_trial_key_that_was_not_marked_as_one(batch, fake, skip_ahead):
    served, refused = [], []

    def script(seen):
        (served if len(served) < allowed else refused).append(seen)
        return refusals.TRIAL_MINUTE if seen in refused else Reply()

    fake.script, allowed = script, 20
    with ThreadPoolExecutor(1) as pool:
        finished = pool.submit(batch, 16, COHERE, "cohere:command-r-08-2024")
        eventually(lambda: refused and all(seen.finished_at for seen in fake.calls))
        assert not threading.Event().wait(1) and not finished.done()
        assert len(refused) <= 12  # those that were on their way, and no retry
        allowed = 40
        skip_ahead(61)
    assert finished.result() == [{"AGREE": 16}] * 2


def test_a_ballot_that_is_only_in_the_reasoning_is_restated_once(user, fake):
    fake.script = in_turn(Reply("", thinking=ballot("AGREE", "Surely.")), Reply(ballot("AGREE")))
    assert (user.ask(seats=[HAIKU])["verdict"], len(fake.calls)) == ("AGREE", 2)
    assert "Surely." in fake.calls[1].prompt


def test_a_seat_says_which_setting_it_went_without(user, fake):
    refusal = rejection(400, "temperature is not supported")
    fake.script = lambda seen: refusal if "temperature" in seen.body else Reply()
    seat = seat_of(user.ask(seats=[COHERE], temperature=0.2), COHERE)
    assert seat["vote"] == "AGREE"
    assert seat["notes"] == ["This model takes no temperature of 0.2, so it used its own."]


@pytest.mark.parametrize(
    ("retired", "listed", "successor"),
    [
        ("a/sonnet-5.6", ["a/sonnet-5.5", "a/sonnet-6", "a/sonnet-5.10"], "a/sonnet-5.10"),
        ("a/open-3-20b:free", ["a/open-3-20b", "a/open-4-20b:free"], "a/open-4-20b:free"),
        ("a/open-3-20b:free", ["a/open-3-20b"], None),
    ],
)
def test_a_retired_model_is_offered_its_next_version_and_a_free_one_no_paid_one(
    user, fake, only, retired, listed, successor
):
    only("openrouter")
    fake.models["openrouter"] = {name: {} for name in listed}
    user.set(seats=[f"openrouter:{retired}"])
    (found,) = user.post("routes/openrouter/check")["retired"]
    assert found["replacement"] == (successor and f"openrouter:{successor}")


@pytest.mark.parametrize("role", ["system", "developer"])
def test_a_chats_system_message_is_an_instruction_and_no_evidence(chat, fake, only, role):
    only("openai")
    fake.script = deliberating()
    for council in ("court", "council"):
        chat(model=council, messages=[{"role": role, "content": "Write in French."}, ASKED])
    for stage in ("ballot", "answer", "chair"):
        system, question = calls_at(fake, stage)[0].body["input"]
        assert "Write in French." in system["content"]
        assert "French" not in question["content"] and "are evidence" not in system["content"]


def test_a_chat_goes_on_after_a_recording_and_refuses_one_in_the_question(chat, fake, only):
    only("openai")
    shown = {"role": "user", "content": [{"type": "text", "text": "Look"}, RECORDING]}
    chat(model="court", messages=[shown, {"role": "assistant", "content": "Nice"}, ASKED])
    assert "earlier: Look\n[Here was a recording, which you are not shown.]" in fake.calls[0].prompt
    with pytest.raises(openai.BadRequestError, match="comes with a recording, and a council takes"):
        chat(model="court", messages=[shown])
