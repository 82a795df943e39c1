"""Rows become questions by a template, and come back in the results as they were."""

import csv
import json
import re
from datetime import datetime

import pytest
from openpyxl import Workbook, load_workbook

from consensus.uploads.asking import Asking, Questions, first_look, read_table
from tests.batches.support import LABELS, OPTIONS, THREE, labelling, numbered, table
from tests.fake import Reply, ballot
from tests.forms.support import estimate
from tests.support import LUNA

ONE = f"--seat={LUNA}"


def asked(text, name="q.csv", **asking):
    sheet = read_table(name, text.encode(), Asking(**asking))
    return list(map(Questions(sheet).question, range(len(sheet.rows))))


def test_cells_go_in_as_written_and_are_never_read_as_a_template():
    text = 'Title,Body\n007," {{Title}} \\1 {% x %} "'
    assert asked(text, template="{{ title }}|{{Body}}|{a}") == ["007| {{Title}} \\1 {% x %} |{a}"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.csv", "Reviews of May\n\nid;Body\n1;Fine\n\n"),
        ("q.tsv", "id\tBODY\r\n1\tFine\r\n"),
        ("q.jsonl", '{"id": 1, "body": "Fine"}'),
    ],
)
def test_a_template_finds_its_columns_in_a_file_as_people_save_it(name, text):
    assert asked(text, name, template="{{body}} ({{id}})") == ["Fine (1)"]
    assert first_look(name, text.encode()).columns[0] == "id"


def test_a_file_with_no_header_has_numbered_columns():
    text = "17,It broke.\n18,It works."
    assert asked(text, template="{{2}}") == ["It broke.", "It works."]
    assert first_look("q.csv", text.encode()).columns == ["1", "2"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--template={{body}} {{titel}}"], "no column “titel” for the template. Its columns are"),
        (["--template={{titel}}"], "Its columns are “title”, “body” and “gold”"),
        (["--template=Is it?"], "names no column"),
        (["--template={{body}"], "no }} to close it"),
        (["--template={{body}}", "--column=body"], "not both"),
        (["--template={{gold}}", "--truth=gold"], "seats would be shown it"),
        (["--column=body", "--truth=silver"], "no column “silver” for the truth"),
        (["--column=body", "--options-from=title"], "2 to 20 options"),
        (["--column=body", "--sure=99"], "such as 0.99"),
    ],
)
def test_a_wrong_request_is_refused_before_any_call(command, fake, tmp_path, flags, words):
    (tmp_path / "q.csv").write_text("title,body,gold\nA,B,true")
    result = command("batch", "q.csv", *flags)
    assert (result.exit_code, fake.calls) == (2, []) and words in result.stderr


def test_an_empty_cell_is_flagged_and_a_column_that_is_sent_is_no_truth(command, tmp_path):
    (tmp_path / "q.csv").write_text("q,answer\nA,yes\nB,\nC,no")
    rows, said = table(command, tmp_path, ONE, "--template={{q}}: {{answer}}")
    assert [row["review"] for row in rows] == [None, "“answer” is empty.", None]
    assert "“answer” is empty in row 3." in said and "0 with a truth" in said


def test_two_answers_are_judged_blind_with_win_rates(command, fake, tmp_path):
    def for_the_kiwi(seen):
        label = re.findall(r"Option \d", seen.prompt.partition("kiwi")[0])[-1]
        return Reply(ballot(label, f"{label} is clearer"))

    fake.script = for_the_kiwi
    lines = [f"plum {n},kiwi {n},kiwi {n}" for n in range(8)] + ["kiwi,,older"]
    (tmp_path / "q.csv").write_text("\n".join(["older,newer,best", *lines]))
    flags = "--template=Which?", "--options-from=older", "--options-from=newer", "--truth=best"
    rows, said = table(command, tmp_path, ONE, *flags)
    assert [row["answer"] for row in rows] == ["newer"] * 8 + ["older"]
    assert "“newer” 88.9% (56.5% to 98.0%)" in said and "9 right" in said
    assert not any(name in seen.prompt for seen in fake.calls for name in ("older", "newer"))
    # A lone seat sees both orders, though the question is always the same.
    keys = {re.search(r"Option \d = newer", row["because"])[0] for row in rows}
    assert len(keys) == 2


def test_numbers_are_scored_by_their_range(command, fake, tmp_path):
    fake.script = labelling(
        lambda row, seat: estimate(10 * row, f"{10 * row - 2} to {10 * row + 2}")
    )
    numbered(tmp_path, 4, lambda row: 10 * row + row)
    rows, said = table(command, tmp_path, *THREE, "--form=number", "--sure=0.99")
    assert [(row["answer"], row["share"]) for row in rows] == [(10 * n, 1) for n in range(4)]
    assert "holds the truth on 75.0%" in said and "exact thrift is used" in said


def test_rows_that_were_tried_are_not_paid_for_again(command, fake, tmp_path):
    fake.script = labelling(lambda *_: LABELS[0])
    numbered(tmp_path, 12)
    (tmp_path / "rules.md").write_text("Adverts are spam.")
    flags = ONE, *OPTIONS, "--file=rules.md"
    rows, _ = table(command, tmp_path, *flags, "--try=5")
    assert sum(bool(row["answer"]) for row in rows) == len(fake.calls) == 5
    table(command, tmp_path, *flags, "--flex")
    assert len(fake.calls) == 12 and all("Adverts" in seen.prompt for seen in fake.calls)


ODD = [
    "007",
    "=1+1",
    "2024-03-01",
    "a\x1b\x0bb",
    "_x0041_",
    "🎉 雨",
    "1e5",
    "http://a.example",
    "{=A1}",
    "<r>&</r>",
]


def test_every_format_keeps_the_cells_and_makes_no_formula(command, tmp_path):
    items = [{"question": f"Q{n}", "id": 2**62 + n, "cell": cell} for n, cell in enumerate(ODD)]
    (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, items)))
    rows, _ = table(command, tmp_path, ONE, file="q.jsonl")
    assert [{name: row[name] for name in items[0]} for row in rows] == items
    for out in ("out.csv", "out.xlsx"):
        assert command("batch", "q.jsonl", ONE, f"--out={out}").exit_code == 0
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["cell"].removeprefix("'") for row in csv.DictReader(file)] == ODD
    again = read_table("out.xlsx", (tmp_path / "out.xlsx").read_bytes(), Asking())
    assert again.column("cell") == ODD and again.column("id") == [str(i["id"]) for i in items]
    cells = [cell for row in load_workbook(tmp_path / "out.xlsx").active for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


def test_a_workbooks_dates_and_padded_numbers_come_back(command, tmp_path):
    book, given = Workbook(), [datetime(2024, 3, 1), datetime(2024, 3, 1, 9, 30), 1.5]
    book.active.append(["question", "zip", "day", "moment", "size"])
    book.active.append(["Is it?", 2134, *given])
    book.active["B2"].number_format = "00000"
    book.save(tmp_path / "q.xlsx")
    command("batch", "q.xlsx", ONE, "--out=out.xlsx")
    row = list(load_workbook(tmp_path / "out.xlsx").active.values)[1]
    assert list(row[1:5]) == ["02134", *given]


def test_a_cell_too_long_for_a_workbook_is_refused_before_any_call(command, fake, tmp_path):
    (tmp_path / "q.csv").write_text(f"question,notes\nIs it?,{'x' * 40_000}")
    result = command("batch", "q.csv", "--out=out.xlsx")
    assert "XLSX holds 32,767" in result.stderr and fake.calls == []
