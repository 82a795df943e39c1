import json

import pytest

from consensus.evaluation.grading import evened, is_right
from tests.scripts import calls_at, deliberating, for_route, ranking, read_by
from tests.support import GROK, HAIKU, LUNA, ROOT


@pytest.fixture
def evaluate(command, tmp_path):
    def run(prompts, *flags):
        (tmp_path / "p.csv").write_text(prompts)
        result = command(
            "eval", "p.csv", f"--seat={HAIKU}", f"--seat={LUNA}", "--out=o.json", *flags
        )
        saved = tmp_path / "o.json"
        return result, saved.exists() and json.loads(saved.read_text())

    return run


def outcomes(report):
    return [attempt["council_outcome"] for attempt in report["trials"][0]["alone"]]


def test_a_referee_that_prefers_what_it_reads_first_gives_only_ties(evaluate, fake):
    fake.script = deliberating(referee=ranking("AB"))
    _, report = evaluate("prompt\nWhich store?\n")
    assert outcomes(report) == ["tie", "tie"]
    assert report["referee"] not in (HAIKU, LUNA) and len(calls_at(fake, "referee")) == 4
    assert all("Use SQLite." in read_by(seen) for seen in calls_at(fake, "referee"))


def test_it_reports_where_the_council_loses(evaluate, fake):
    def referee(seen):
        first, second = read_by(seen)
        return ranking(
            "AB"
            if "superb" in first or (first == "Use SQLite." and "superb" not in second)
            else "BA"
        )

    fake.script = deliberating(answer=for_route(openai="A superb one."), referee=referee)
    result, report = evaluate("prompt,kind\nWhich store?,advice\n")
    assert outcomes(report) == ["win", "loss"]
    assert f"The council lost to {LUNA} on 'advice' prompts" in result.stdout
    assert report["summary"][0]["share"]["low"] < 0.25


def test_a_known_answer_is_graded_with_no_referee(evaluate, fake):
    fake.script = deliberating(
        answer=for_route(openai="ANSWER: 5", anthropic="ANSWER: 4"), chair="ANSWER: 4"
    )
    _, report = evaluate("prompt,answer\n2+2?,4\n")
    assert outcomes(report) == ["tie", "win"] and report["referee"] is None


def test_numbers_are_graded_as_they_are_written(evaluate, fake):
    replies = {
        "Profit": r"\boxed{9{,}500}",
        "Low": "−5",
        "High": "−5",
        "Half": "1/2",
        "Area": "36 m^2",
    }

    def reply(seen):
        return next(f"ANSWER: {said}" for name, said in replies.items() if name in seen.prompt)

    fake.script = deliberating(answer=reply, chair=reply)
    _, report = evaluate("question,answer\nProfit?,9500\nLow?,-5\nHigh?,5\nHalf?,2\nArea?,36\n")
    graded = [trial["council"]["right"] for trial in report["trials"]]
    assert graded == [True, True, False, False, True]


def test_a_member_of_the_council_cannot_referee(evaluate, fake):
    result, _ = evaluate("prompt\nWhich?\n", f"--referee={LUNA}")
    assert result.exit_code == 2 and "not on the council" in result.stderr and fake.calls == []


def test_the_shipped_prompts_can_be_previewed(command):
    result = command(
        "eval",
        ROOT / "examples/eval-prompts.csv",
        "--preview",
        f"--referee={GROK}",
        "--without=xai",
    )
    assert "10 prompts" in result.stdout


def test_format_is_evened_out_and_grading_reads_the_final_answer():
    assert evened("## Answer\n\n- **Use** `it`\n\n## Where they agreed\n\nAll.") == "Use it"
    assert is_right("Not 12. ANSWER: $1,200", "1200") and not is_right("12, so ANSWER: 120", "12")
    assert not is_right("Ottawa? No.\nANSWER: Toronto", "Ottawa")
    assert is_right(
        "6 by 7.\n\n## Where they agreed\n\nAll.\n\n**Answer:** 42\nCONFIDENCE: 90", "42"
    )
