"""Which column of a table is asked, which is its truth, and what a second upload may change."""

import io
import json

import pytest

from consensus.base.refusal import Refusal
from consensus.batches.columns import marks_of, usage_of
from consensus.requests.schema import Council
from consensus.uploads.sheets import read_sheet
from tests.batches.test_batches import results, workbook
from tests.support import HAIKU, eventually

SEAT = f"--seat={HAIKU}"
ICE, FIRE = "Ice is cold.", "Fire, it is said, is cold."
ROWS = [{"question": ICE, "label": "yes"}, {"question": FIRE, "label": "no"}]


def read(name, data, column=None):
    sheet = read_sheet(name, data if isinstance(data, bytes) else data.encode(), column)
    return sheet.questions(), [mark.truth for mark in marks_of(sheet, Council())]


def upload(user, text, name="q.csv", **query):
    file = io.BytesIO(text.encode()), name
    return user.client.post("/api/batches", query_string=query, data={"file": file})


@pytest.mark.parametrize(
    ("name", "data", "column"),
    [
        ("q.csv", f'sentence,label\n{ICE},true\n"{FIRE}",false', "sentence"),
        ("q.csv", f"My list\n\nMy_Sentence;Label\n{ICE};true\n{FIRE};false", "my sentence"),
        ("q.csv", f'sentence,label\n{ICE},true\n"{FIRE}",false', "1"),
        ("q.txt", f"2024\ttruth\n{ICE}\t1\n{FIRE}\t0", "2024"),
        ("q.csv", f"truth;Is it so or not?\n1;{ICE}\n0;{FIRE}", "Is it so or not?"),
        ("q.csv", f"question;text;label\nA;{ICE};1\nB;{FIRE};0", "text"),
        ("q.csv", f"question;answer;expected\nA;{ICE};1\nB;{FIRE};0", "answer"),
        ("q.json", json.dumps({"rows": ROWS}).replace("question", "input"), "input"),
        pytest.param("q.xlsx", workbook(["truth", "Body"], [1, ICE], [0, FIRE]), "body", id="xlsx"),
    ],
)
def test_the_column_that_is_named_is_asked(name, data, column):
    assert read(name, data, column) == ([ICE, FIRE], [True, False])


@pytest.mark.parametrize(
    ("name", "data", "column"),
    [
        ("q.tsv", f"1\ttrue\t{ICE}\n2\tfalse\t{FIRE}", "3"),
        ("q.tsv", f"1\t{ICE}\tclaim\n2\t{FIRE}\tclaim", "2"),
        ("q.csv", f'{ICE},1\n"{FIRE}",0', "1"),
        pytest.param("q.xlsx", workbook([1, ICE], [2, FIRE]), "2", id="xlsx"),
    ],
)
def test_a_file_with_no_header_has_numbered_columns_and_loses_no_row(name, data, column):
    assert read(name, data, column)[0] == [ICE, FIRE]


@pytest.mark.parametrize(
    "whole",
    [
        {"name": "Mine", "keywords": ["a"], "examples": ROWS},
        {"data": {"authors": [{"name": "Ada"}], "questions": ROWS}},
        {"q1": ROWS[0], "q2": ROWS[1]},
        {"question": [ICE, FIRE], "truth": [True, False]},
        {"question": {"0": ICE, "1": FIRE}, "truth": {"0": True, "1": False}},
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_the_one_table_in_a_json_file_is_found(whole, indent):
    assert read("q.json", json.dumps(whole, indent=indent)) == ([ICE, FIRE], [True, False])


@pytest.mark.parametrize(
    ("heading", "labels", "truths"),
    [
        ("label", "SUPPORTS,REFUTES,NOT ENOUGH INFO", [True, False, None]),
        ("label", "true,maybe,false", [True, None, False]),
        ("label", "true,half-true,pants-fire,barely-true,false", [True, None, None, None, False]),
        ("truth", "maybe,Yes.,perhaps", [None, True, None]),
        ("Truth (true/false)", "true,false", [True, False]),
        ("Label [0/1]", "1,0,tbd", [True, False, None]),
        ("label", "0,1,2,1", [None] * 4),
        ("answer", "F,A,T,F", [None] * 4),
        ("answer", "Paris,no,Oslo", [None] * 3),
    ],
)
def test_an_unknown_label_never_drops_the_others(heading, labels, truths):
    rows = "".join(f"Is it?,{label}\n" for label in labels.split(","))
    assert read("q.csv", f"question,{heading}\n{rows}")[1] == truths


def test_unknown_labels_are_listed_with_their_rows():
    sheet = read_sheet("q.csv", b"claim,label\nA,true\nB,mixed\nC,false\nD,mixed\nE,tbd\nF,")
    assert usage_of(sheet, Council()).notes == [
        "Neither true nor false, so left blank: “mixed” (row 3 and 1 more) and “tbd” (row 6)."
    ]


@pytest.mark.parametrize(
    ("name", "data", "column", "words"),
    [
        ("q.jsonl", '{"claim": "A", "questions": [{"question": "B"}]}', None, "“claim” and “que"),
        ("q.csv", "prompt,Text\nA,B", None, "could each be the question"),
        ("q.csv", "sentence,label\nA,true", None, "begins with “sentence” and “label”"),
        ("q.csv", "question,label\nA,true", "body", "no column “body”"),
        ("q.tsv", "1\tA\n2\tB", "3", "no column “3”"),
        ("q.json", json.dumps({"train": ROWS, "test": ROWS}), None, "“train” and “test”"),
        ("q.jsonl", '{"question": "A"}\n{"question": "B"\n{"question": "C"}', None, "at line 2."),
    ],
)
def test_a_doubtful_column_is_never_guessed(name, data, column, words):
    with pytest.raises(Refusal, match=words):
        read(name, data, column)


def test_the_terminal_names_the_columns_and_shows_the_first_prompt(command, fake, tmp_path):
    (tmp_path / "q.csv").write_text("prompt,answer_a,answer_b,label\nWhich is right?,4,5,true")
    lines = command("batch", "q.csv", SEAT, "--preview").stdout.splitlines()
    assert lines[1:3] == [
        "Columns used: “prompt” as the question and “label” as the truth. "
        "Not used, so no seat sees them: “answer_a” and “answer_b”.",
        "First prompt: Which is right?",
    ]
    assert lines[1] in command("batch", "q.csv", SEAT, "--yes").stderr and len(fake.calls) == 1


def test_two_question_headings_ask_for_a_column(command, user, fake, tmp_path):
    (tmp_path / "q.jsonl").write_text(text := json.dumps({"claim": ICE, "questions": ["Who?"]}))
    refused = command("batch", "q.jsonl", SEAT)
    assert refused.exit_code == 2 and "--column" in refused.stderr and fake.calls == []
    assert upload(user, text, "q.jsonl").json["error"]["code"] == "column"
    usage = upload(user, text, "q.jsonl", column="claim").json["usage"]
    assert (usage["first_prompt"], usage["unused"]) == (ICE, ["questions"])
    assert command("batch", "q.jsonl", SEAT, "--column=claim").exit_code == 0
    assert fake.calls[0].prompt.endswith(ICE) and "Who?" not in fake.calls[0].prompt


@pytest.mark.parametrize(
    "again", ["question\nA\nB", "Question,truth,note\nA,,\nB,,", "question,label\nA,maths\nB,art"]
)
def test_an_upload_without_a_column_erases_nothing(command, user, fake, tmp_path, again):
    for text in ("note,question,label,tag\nmine,A,yes,geo\nyours,B,no,geo", again):
        (tmp_path / "q.csv").write_text(text)
        result = command("batch", "q.csv", SEAT)
    assert "1 right, 1 wrong" in result.stdout and len(fake.calls) == 2
    first = results(tmp_path)[0]
    assert (first["note"], first["label"], first["tag"]) == ("mine", "yes", "geo")
    assert user.record(first["run"])["marks"]["tag"] == "geo"
    assert user.get("track-record")["outcomes"] == 2


def test_a_second_upload_changes_only_what_it_corrects_and_says_so(user):
    user.set(seats=[HAIKU])
    batch = upload(user, "question,truth,tag\nA,,old\nB,no,old").json
    user.post(f"batches/{batch['id']}/start", 202)
    eventually(lambda: user.get(f"batches/{batch['id']}")["status"] == "finished")
    user.client.patch(f"/api/runs/{batch['id']}-1/marks", json={"truth": False})
    again = upload(user, "question,label,tag\nA,,new\nB,yes,old").json
    assert again["usage"]["notes"][0] == "This file changes the truth of 1 row."
    marks = [user.record(f"{batch['id']}-{row}")["marks"] for row in (1, 2)]
    assert [(mark["truth"], mark["tag"]) for mark in marks] == [(False, "new"), (True, "old")]
    assert again["on_deletion"] == (
        "Deleting it also deletes 2 runs, and takes 2 outcomes out of the track record."
    )
