import json

import pytest

from consensus.forms.auto.plain_claims import is_plainly_a_claim
from tests.fake import Reply, ballot
from tests.forms.support import estimate, is_reading, understanding
from tests.support import LUNA, QUESTION, ROOT, rejection, votes

EITHER = "Should I learn Rust or Go?"
FOR_GO = understanding(votes(Reply(ballot("Go"))), form="choice", options=["Rust", "Go"])
LABELLED = list(map(json.loads, (ROOT / "tests/data/questions.jsonl").read_text().splitlines()))


def chat(user, question, model="court", **fields):
    body = {"model": model, "messages": [{"role": "user", "content": question}], **fields}
    return user.client.post("/v1/chat/completions", json=body)


def test_nothing_but_a_claim_goes_to_the_vote_unread():
    others = [each["question"] for each in LABELLED if each["form"] != "claim"]
    assert list(filter(is_plainly_a_claim, others)) == []


def test_most_plain_claims_do():
    claims = [each["question"] for each in LABELLED if each["form"] == "claim"]
    assert sum(map(is_plainly_a_claim, claims)) >= 0.85 * len(claims)


def test_a_plain_claim_costs_no_extra_call(command, fake):
    assert json.loads(command("ask", QUESTION, "--json").stdout)["form"] == "claim"
    assert len(fake.calls) == 12


def test_an_either_or_question_is_read_once_and_voted_on_as_a_choice(command, user, fake):
    fake.script = FOR_GO
    record = json.loads(command("ask", EITHER, "--json").stdout)
    assert (record["form"], record["options"], record["answer"]) == ("choice", ["Rust", "Go"], "Go")
    assert record["understood"] == "a choice between Rust and Go"
    assert record["calls"][0]["stage"] == "read" and is_reading(fake.calls[0])
    assert len(fake.calls) == record["estimate"]["calls"] == 13
    assert user.get("runs")["runs"][0]["form"] == "choice"
    assert user.record(user.post("runs/import", 201, **record)["id"])["answer"] == "Go"
    fake.script = votes()
    assert user.get(f"runs/{record['id']}/prices")["claim"]["calls"] == 12
    corrected = user.finish(user.post(f"runs/{record['id']}/again", 202, form="claim")["id"])
    assert (corrected["verdict"], corrected["options"]) == ("AGREE", [])
    fake.script = FOR_GO
    assert len(user.then(record, "argue")["calls"]) == 25


def test_a_number_gets_its_unit(user, fake):
    fake.script = understanding(votes(estimate("8849 m")), form="number", unit="m")
    assert user.ask("How tall is Everest?", form="auto", seats=[LUNA])["headline"] == "8849 m"


@pytest.mark.parametrize("found", ["open", "several"])
def test_what_is_no_one_question_stops_with_no_vote(command, user, fake, found):
    fake.script = understanding(votes(), form=found)
    shown = command("ask", "How do I learn to sail?")
    assert (shown.exit_code, len(fake.calls)) == (1, 1)
    assert "no vote was held" in shown.stdout and "--mode council. Estimate:" in shown.stdout
    assert user.get("runs")["runs"][0]["outcome"] == "No vote"
    reply = chat(user, "How do I learn to sail?").json["choices"][0]["message"]["content"]
    assert "no vote was held" in reply


@pytest.mark.parametrize(
    "reply", [rejection(), Reply(), Reply('{"form": "choice", "options": ["Go"]}')]
)
def test_a_question_that_cannot_be_read_never_goes_to_a_vote(user, fake, reply):
    fake.script = lambda seen: reply
    record = user.ask(EITHER, form="auto")
    assert (record["status"], record["verdict"]) == ("failed", None)
    assert all(map(is_reading, fake.calls)) and len({seen.route for seen in fake.calls}) == 3
    assert record["failures"][0]["error"]["message"] in record["error"]
    fake.script = FOR_GO
    assert user.then(record, "resume")["answer"] == "Go"


def test_a_chat_client_gets_the_option_first_unless_its_pack_keeps_to_claims(user, fake):
    fake.script = FOR_GO
    assert chat(user, EITHER).json["choices"][0]["message"]["content"].startswith("**Go**")
    assert "**Go**" in chat(user, EITHER, stream=True).text
    fake.script = votes()
    user.post("packs", name="claims", form="claim", seats=[LUNA])
    assert "**AGREE**" in chat(user, EITHER, "claims").text


def test_the_api_and_the_claim_flag_keep_to_claims(command, user, fake):
    assert user.ask(EITHER, seats=[LUNA])["verdict"] == "AGREE"
    assert command("ask", EITHER, "--form=claim", f"--seat={LUNA}").exit_code == 0
    assert not any(map(is_reading, fake.calls))
