"""What goes to the models is what the user chose, and what the user made is kept."""

import threading
from concurrent.futures import ThreadPoolExecutor

from tests.fake import Reply, ballot
from tests.scripts import deliberating
from tests.support import HAIKU, LUNA, eventually, rejection, votes

PLAN, SECRET = {"name": "plan", "text": "The plan."}, {"name": "pay", "text": "The salaries."}


def test_going_offline_in_mid_run_sends_nothing_more(user, fake):
    hold = threading.Event()
    fake.script = votes(Reply(hold=hold), openai=Reply(ballot("DISAGREE"), hold=hold))
    run_id = user.start(rounds=3)
    eventually(lambda: len(fake.calls) == 12)
    user.set(offline=True)
    hold.set()
    record = user.finish(run_id)
    assert len(fake.calls) == 12 and record["verdict"] == "AGREE"
    assert {seat["error"]["kind"] for seat in record["seats"]} == {"offline"}


def test_going_offline_stops_a_retry_that_was_waiting(user, fake):
    fake.script = votes(Reply(status=503, body="Busy", hold_headers=(hold := threading.Event())))
    run_id = user.start(seats=[HAIKU])
    eventually(lambda: fake.calls)
    user.set(offline=True)
    hold.set()
    assert user.finish(run_id)["seats"][0]["error"]["kind"] == "offline" and len(fake.calls) == 1


def test_a_follow_up_can_leave_a_document_behind(user, fake):
    first = user.ask(seats=[HAIKU], documents=[PLAN, SECRET])
    second = user.ask("And now?", follows=first["id"], documents=[PLAN], carry_documents=False)
    assert second["documents"] == [PLAN] and "salaries" not in fake.calls[-1].prompt
    user.ask("And then?", follows=second["id"])
    assert "The plan." in fake.calls[-1].prompt and "salaries" not in fake.calls[-1].prompt


def test_deleting_a_run_says_what_still_holds_it_and_the_rest_still_works(command, user, fake):
    first = user.ask("Is the pay fair?", seats=[HAIKU], documents=[SECRET])
    second = user.ask("And next year?", follows=first["id"])
    holders = [{"id": second["id"], "question": "And next year?"}]
    assert user.get(f"runs/{first['id']}/copies")["runs"] == holders
    assert f"{second['id']}  And next year?" in command("delete", first["id"]).stderr

    again = user.finish(user.post(f"runs/{second['id']}/again", 202, research=True)["id"])
    edited = user.ask("And in two?", in_place_of=second["id"])
    assert again["thread"] == edited["thread"] == second["thread"]
    assert (again["documents"], edited["documents"]) == ([SECRET], [])


def test_a_question_to_one_desk_seat_can_be_followed_up(user, fake):
    fake.script = deliberating()
    first = user.ask("@openai Which database?", mode="desk", seats=[HAIKU, LUNA])
    assert user.ask("Why?", follows=first["id"])["status"] == "finished"
    assert [seen.seat for seen in fake.calls] == [LUNA, LUNA]


def test_ticks_made_at_once_or_from_an_old_tab_are_all_kept(user, fake):
    fake.script = deliberating()
    board = user.ask(mode="board")
    path, criteria = f"/api/runs/{board['id']}/marks", board["kill_criteria"]

    def tick(criterion, is_so=True):
        client = user.client.application.test_client()
        return client.patch(path, json={"ticks": {criterion: is_so}}).json["marks"]["came_to_pass"]

    with ThreadPoolExecutor() as pool:
        list(pool.map(tick, criteria))
    assert sorted(user.record(board["id"])["marks"]["came_to_pass"]) == sorted(criteria)
    assert tick(criteria[0], False) == criteria[1:]


def test_a_blind_run_shows_no_price_and_offers_nothing_once_it_has_failed(user, fake):
    fake.script = deliberating(answer=lambda s: rejection(400, "No") if s.seat == LUNA else None)
    veiled = user.ask(mode="desk", judge="pick", seats=[HAIKU, LUNA, "xai:grok-4.3"])
    (price,) = user.get(f"runs/{veiled['id']}/prices")["retry"].values()
    assert price["cost_usd"] is None

    fake.script = votes(rejection(400, "No"))
    failed = user.ask(mode="desk", judge="pick", seats=[HAIKU, LUNA])
    offered = user.get(f"runs/{failed['id']}/prices")
    assert (failed["offers"], offered["resume"], offered["retry"]) == ([], None, {})
