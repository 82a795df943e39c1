"""A task through outages, edits and deletions: it stays within its limit, and tells no tales."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from consensus.tasks.scheduler import Scheduler
from tests.fake import Reply, ballot
from tests.scripts import deliberating
from tests.support import GROK, HAIKU, LUNA, QUESTION, eventually, rejection, votes


class Watched:
    """A task, through the API."""

    def __init__(self, user, engine, fake):
        self.user, self.engine, self.fake = user, engine, fake
        self.plan = {"name": "Watch", "question": QUESTION, "council": "few"}
        user.post("packs", name="few", seats=[HAIKU, LUNA, GROK])
        self.save(webhook=f"{fake.url}/hook/secret")

    @property
    def shown(self):
        return self.user.get("tasks")["tasks"][0]

    @property
    def posts(self):
        return [seen.body["text"] for seen in self.fake.requests if seen.route == "hook"]

    def save(self, expect=200, webhook=None, **changes):
        self.plan |= changes
        return self.user.post("tasks", expect, webhook=webhook, **self.plan)

    def start(self, script):
        self.fake.script = script
        return self.user.post("tasks/Watch/run", 202)["id"]

    def finish(self, run_id):
        record = self.user.finish(run_id)
        Scheduler(self.engine).tick()
        return record

    def run(self, *scripts):
        return [self.finish(self.start(script))["headline"] for script in scripts]


@pytest.fixture
def task(user, engine, fake):
    user.post("packs", name="spare", seats=[HAIKU, LUNA])
    return Watched(user, engine, fake)


def test_a_provider_that_fails_and_recovers_posts_nothing(task):
    whole, outage = votes(xai="DISAGREE"), votes(xai="DISAGREE", anthropic=rejection())
    first, second, *_ = task.run(outage, whole, outage, outage, whole)
    assert first != second
    assert task.posts == [] and task.shown["change"] is None


def test_a_seat_that_moves_during_an_outage_is_posted_once(task):
    moved = {"openai": "DISAGREE", "xai": "DISAGREE"}
    task.run(votes(), votes(**moved, anthropic=rejection()), votes(**moved))
    (post,) = task.posts
    assert post.startswith("Watch: The verdict was Agree, and is now Disagree. 2 seats moved.\n")


def test_a_council_is_compared_only_with_one_that_lacked_the_same_members(task):
    def without_grok(rate):
        return deliberating(chair=rate, answer=lambda s: rejection() if s.route == "xai" else None)

    task.save(council="council")
    whole = deliberating(chair="It is 4%, or 5% by one account.")
    task.run(whole, without_grok("It is 4%."), whole, without_grok("It is 4%."))
    assert task.posts == []
    task.run(without_grok("It is 9%."), deliberating(chair="It is 9%, or 8% by one account."))
    assert task.posts == ["Watch: The answer has changed."]


def test_a_question_edited_during_a_run_is_not_compared_with_that_run(task):
    run_id = task.start(votes(Reply(hold=(hold := threading.Event()))))
    task.save(question="Is the Arctic the largest ocean?")
    hold.set()
    task.finish(run_id)
    task.run(votes("DISAGREE"))
    assert task.posts == []
    task.run(votes())
    assert len(task.posts) == 1


def test_a_failed_webhook_stays_in_sight_until_one_is_delivered(task):
    task.fake.list_reply = rejection(500)  # the answer to whatever is not a model call
    task.run(votes(), *[votes("DISAGREE")] * 3)
    assert task.shown["problem"] == "The last change was not posted. The webhook answered HTTP 500."
    task.fake.list_reply = None
    task.run(votes())
    assert task.shown["problem"] is None and len(task.posts) == 2


def test_a_task_whose_pack_was_deleted_says_so_and_can_be_paused_and_edited(task, user, fake):
    task.save(schedule={"every": "daily"})
    assert user.client.delete("/api/packs/few?anyway=true").status_code == 200
    assert "Its pack “few” was deleted" in task.shown["problem"]
    assert "was deleted" in user.post("tasks/Watch/run", 409)["error"]["message"]
    task.save(question="Is it still?")
    task.save(paused=True)
    assert (task.shown["plan"]["question"], task.shown["next_at"]) == ("Is it still?", None)
    task.save(409, paused=False)
    task.save(council="spare")
    assert task.shown["problem"] is None and task.shown["next_at"] and fake.calls == []


def test_a_task_whose_member_was_deleted_can_be_paused_and_edited(task, user, engine):
    user.post("members", name="Auditor", model=LUNA)
    user.post("packs", name="audit", seats=[HAIKU, {"member": "Auditor"}])
    task.save(council="audit")
    engine.library.members.delete("Auditor")  # as it was once done, leaving the pack behind
    task.save(paused=True, question="Is it still?")
    assert task.shown["plan"]["paused"] and "Auditor" in task.shown["problem"]


@pytest.mark.both_stores
def test_run_now_pressed_many_times_at_once_is_one_run(task, user, fake):
    fake.script = votes(Reply(hold=(hold := threading.Event())))

    def press(_):
        return user.client.application.test_client().post("/api/tasks/Watch/run", json={})

    with ThreadPoolExecutor(4) as pool:
        assert sorted(r.status_code for r in pool.map(press, range(4))) == [202, 409, 409, 409]
    hold.set()
    task.finish(task.shown["pending"])
    assert len(fake.calls) == 3


def test_run_now_sent_again_under_its_key_gives_the_same_run(task, user, fake):
    def press(key):
        response = user.client.post("/api/tasks/Watch/run", headers={"Idempotency-Key": key})
        return task.finish(response.json["id"])["id"]

    first, again, second = map(press, ("one", "one", "two"))
    assert first == again != second and len(fake.calls) == 6


def test_a_task_does_not_fire_beside_an_earlier_run_that_was_resumed(task, user, fake):
    first = task.finish(task.start(votes(xai=rejection())))
    fake.script = votes(Reply(hold=threading.Event()))
    user.post(f"runs/{first['id']}/resume", 202)
    eventually(lambda: len(fake.calls) == 4)
    assert "still going" in user.post("tasks/Watch/run", 409)["error"]["message"]


def test_a_run_gets_only_what_is_left_of_the_tasks_limit(task):
    task.save(monthly_usd=0.2)
    spent = task.finish(task.start(votes(Reply(ballot(reason="Yes. " * 200)))))["cost_usd"]
    record = task.finish(task.start(votes()))
    assert record["council"]["budget_usd"] == pytest.approx(0.2 - spent)
