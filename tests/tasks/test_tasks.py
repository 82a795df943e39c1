import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from consensus.engine import Engine
from consensus.tasks.scheduler import Scheduler
from consensus.tasks.task import Plan
from tests.fake import Reply
from tests.forms.support import estimate
from tests.scripts import deliberating
from tests.support import GROK, HAIKU, LUNA, QUESTION, eventually, rejection, votes

NEW_YORK = ZoneInfo("America/New_York")


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=NEW_YORK).timestamp()


class Clock:
    """A task, and the time that its scheduler sees."""

    def __init__(self, engine, start, **plan):
        self.engine, self.now = engine, at(start)
        self.scheduler = Scheduler(engine, lambda: self.now)
        self.scheduler.save(
            Plan(**{"name": "Watch", "question": QUESTION, "council": "few"} | plan)
        )

    @property
    def task(self):
        return self.scheduler.views()[0]

    def tick(self, seconds=0):
        """Whether it fired."""
        self.now += seconds
        self.scheduler.tick()
        if run_id := self.task.pending:
            self.engine.finish(run_id)
            self.scheduler.tick()
        return bool(run_id)


@pytest.fixture
def clock(engine, user):
    user.post("packs", name="few", seats=[HAIKU, LUNA, GROK])
    return lambda start="2027-06-01 08:00", **plan: Clock(engine, start, **plan)


@pytest.mark.parametrize(
    ("start", "time", "fired"),
    [
        ("2027-03-13 12:00", "02:30", ["14 03:00 EDT", "15 02:30 EDT"]),
        ("2027-11-06 12:00", "01:30", ["07 01:30 EDT", "08 01:30 EST"]),
    ],
)
def test_a_daily_task_fires_once_across_each_daylight_saving_change(clock, start, time, fired):
    daily = clock(start, schedule={"every": "daily", "at": time, "zone": "america/new_york"})
    moments = [daily.now for _ in range(4 * 48) if daily.tick(900)]
    assert [f"{datetime.fromtimestamp(m, NEW_YORK):%d %H:%M %Z}" for m in moments] == fired
    assert daily.task.missed == 0


@pytest.mark.parametrize(
    ("schedule", "missed"),
    [
        ({"every": "daily", "at": "9:00", "zone": "America/New_York"}, 2),
        ({"every": "hours", "n": 6}, 11),
        ({"every": "weekly", "days": ["Tuesday", "thu"], "zone": "America/New_York"}, 1),
    ],
)
def test_after_three_days_down_it_runs_once_and_counts_the_rest(clock, schedule, missed):
    task = clock(schedule=schedule)
    assert [task.tick(3 * 86400), task.tick(60)] == [True, False]
    assert task.task.missed == missed and len(task.task.points) == 1


@pytest.mark.both_stores
def test_schedulers_on_one_store_never_fire_a_slot_twice(clock, engine, fake):
    task, other = clock(schedule={"every": "minutes", "n": 5}), Engine(engine.settings)
    rivals, barrier = (
        [Scheduler(e, lambda: task.now) for e in (engine, other) * 2],
        threading.Barrier(4),
    )
    for _ in range(10):
        task.now += 300
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda rival: (barrier.wait(), rival.tick()), rivals))
        task.tick()
    other.close()
    assert len(task.task.points) == 10 and len(fake.calls) == 30


def test_two_real_servers_fire_an_overdue_task_once_with_no_browser(clock, spawn, only):
    only("anthropic", "openai", "xai")
    task = clock("2020-01-01 00:00", schedule={"every": "daily"})
    servers = [spawn("serve", "--port", 0) for _ in "12"]
    assert all("Consensus is at" in server.stdout.readline() for server in servers)
    eventually(lambda: task.task.last_run)
    assert len(task.task.points) == 1 and task.task.missed > 2000


@pytest.mark.both_stores
def test_watch_keeps_the_last_real_change_and_announces_it_once(clock, fake, user):
    task = clock(
        name="A <!channel>", schedule={"every": "hours"}, webhook=f"{fake.url}/hook/secret"
    )
    for script in (votes(), votes(xai=rejection()), votes(rejection()), votes()):
        fake.script = script
        task.tick(3600)
    assert task.task.change is None
    fake.script = votes("DISAGREE", xai="AGREE")
    assert task.tick(3600) and task.tick(3600)
    assert task.task.change.sentence == "The verdict was Agree, and is now Disagree. 2 seats moved."
    assert task.task.change.run == task.task.points[-2].run
    assert task.task.points[-1].votes == {"AGREE": 1, "DISAGREE": 2}
    (posted,) = [seen.body for seen in fake.requests if seen.route == "hook"]
    assert posted["text"].startswith("A &lt;!channel&gt;: The verdict was Agree")
    assert "secret" not in str(user.get("tasks"))


def test_a_reworded_answer_is_no_change_but_a_new_figure_is(clock, fake):
    task = clock(council="council", schedule={"every": "hours"})
    for text in ("The rate is 4% for now, we think.", "The rate is 4% for now, we believe."):
        fake.script = deliberating(chair=text)
        task.tick(3600)
    fake.script = deliberating(
        chair=text, answer=lambda s: rejection() if s.route == "xai" else None
    )
    task.tick(3600)
    assert task.task.change is None
    fake.script = deliberating(chair="The rate is 5% for now, we think.")
    task.tick(3600)
    assert [(e.change, e.text) for e in task.task.change.diff[1:3]] == [
        ("removed", "4% "),
        ("added", "5% "),
    ]


def test_a_task_stops_at_its_monthly_budget_and_never_overlaps_itself(clock, fake, user):
    task = clock(schedule={"every": "hours"}, monthly_usd=0.00001)
    assert not task.tick(3600) and "is spent" in task.task.problem and fake.calls == []
    fake.script = votes(Reply(hold=threading.Event()))
    user.post("tasks", name="watch", question=QUESTION, council="few")
    user.post("tasks/Watch/run", 202)
    user.post("tasks/Watch/run", 409)


@pytest.mark.parametrize(
    ("schedule", "words"),
    [
        ({"zone": "Mars/Olympus"}, "no such time zone"),
        ({"at": "24:30"}, "no such time"),
        ({"every": "weekly"}, "at least one day"),
        ({"every": "minutes", "n": 0}, "schedule, n"),
    ],
)
def test_an_impossible_schedule_is_refused(user, schedule, words):
    refusal = user.post("tasks", 400, name="t", question=QUESTION, schedule=schedule)
    assert words in refusal["error"]["message"] and user.get("tasks") == {"tasks": []}


def test_deleting_a_tasks_runs_frees_none_of_its_budget(clock, engine):
    task = clock(schedule={"every": "hours"})
    task.tick(3600)
    spent = task.task.spent_usd
    engine.delete(task.task.last_run)
    assert task.task.spent_usd == spent > 0
    engine.delete(engine.finish(task.scheduler.run_now("Watch")).id)
    assert task.task.spent_usd == pytest.approx(2 * spent)


def test_watch_tells_apart_one_model_on_two_routes(clock, user, only, fake):
    only("openai", "openrouter", "xai")
    user.post("packs", name="twins", seats=[LUNA, "openrouter:openai/gpt-6-luna", GROK])
    task = clock(council="twins", schedule={"every": "hours"})
    for script in (votes(), votes(openai="DISAGREE")):
        fake.script = script
        task.tick(3600)
    assert [move.seat for move in task.task.change.moved] == [LUNA]


def test_a_task_with_no_quorum_names_the_cause(clock, fake):
    fake.script = votes(rejection())
    task = clock(schedule={"every": "hours"})
    task.tick(3600)
    assert "Invalid API key" in task.task.problem


def test_a_watched_choice_changes_with_its_winner(clock, fake):
    task = clock(options=["Rust", "Go"], schedule={"every": "hours"})
    for option in ("Go", "Go", "Rust"):
        fake.script = votes(option)
        task.tick(3600)
    assert task.task.change.sentence == "The verdict was Go, and is now Rust. 3 seats moved."


def test_a_watched_number_changes_only_once_it_leaves_its_range(clock, fake):
    task = clock(form="number", unit="km", schedule={"every": "hours"})
    for figure in (100, 108, 116):
        fake.script = votes(estimate(figure, f"{figure - 20} to {figure + 20}"))
        task.tick(3600)
    assert task.task.change is None
    fake.script = votes(estimate(124))
    task.tick(3600)
    assert task.task.change.sentence.startswith("The verdict was 100 km, and is now 124 km.")
