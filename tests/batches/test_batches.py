import csv
import io
import json
import threading
from collections import Counter

import openpyxl
import pytest

from consensus.base.refusal import Refusal
from consensus.batches.batch import Batches
from consensus.batches.columns import marks_of
from consensus.requests.schema import Council
from consensus.uploads.sheets import read_sheet
from tests.fake import Reply
from tests.support import GROK, HAIKU, LUNA, eventually, rejection, votes

ROWS = [("Is it, truly?", True), ("Café is open", False), ("Third", None)]


def workbook(*rows):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(data)
    return data.getvalue()


FILES = {
    "clean.csv": 'question,truth\n"Is it, truly?",true\nCafé is open,false\nThird,\n'.encode(),
    "excel.csv": (
        "\ufeffMy claims;;\r\n;;\r\nID;Question;Truth\r\n1;Is it, truly?;WAHR\r\n"
        ";;\r\n2;Café is open;no\r\n3;Third;\r\n"
    ).encode(),
    "titled.csv": 'Questions\n\n claim,TRUTH\n"Is it, truly?", yes\n'
    "Café is open, 0\nThird\n\n".encode(),
    "unicode.txt": "Question\tTruth\nIs it, truly?\t1\nCafé is open\tFALSE\nThird\t\n".encode(
        "utf-16"
    ),
    "dated.csv": "Questions, May\nquestion;truth\nIs it, truly?;1\nCafé is open;0\nThird;".encode(
        "cp1252"
    ),
    "comma.csv": 'Claims, May\nclaim,truth\n"Is it, truly?" ,1\nCafé is open,0\nThird,'.encode(),
    "titled.txt": "Mine\t\nclaim\ttruth\nIs it, truly?\t1\nCafé is open\t0\nThird\t".encode(),
    "fenced.jsonl": "\n".join(
        ["```json", "// mine", *(json.dumps({"claim": q, "truth": t}) for q, t in ROWS), "```"]
    ).encode(),
    "lines.jsonl": "\n\n".join(json.dumps({"Question": q, "truth": t}) for q, t in ROWS).encode(),
    "book.xlsx": workbook(
        ["Claims to check"], [], [None, "question", "truth"], *([None, *row] for row in ROWS)
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_as_people_save_it_reads_as_a_clean_one(name):
    sheet = read_sheet(name, FILES[name])
    assert (
        list(
            zip(sheet.questions(), (mark.truth for mark in marks_of(sheet, Council())), strict=True)
        )
        == ROWS
    )


def test_one_question_a_line_keeps_commas_and_quotes():
    text = '"Big, bad" is a phrase\n\nIs it; or not?\n'
    assert read_sheet("q.txt", text.encode()).questions() == [
        '"Big, bad" is a phrase',
        "Is it; or not?",
    ]


@pytest.mark.parametrize("mark", ["\t", ",", ";"])
def test_a_cell_may_begin_with_a_quotation(mark):
    text = f'question{mark}truth\n"Hamlet" is by "Bill"{mark}yes\n"Two\n""lines"""{mark}no\n'
    questions = read_sheet("q.tsv", text.encode()).questions()
    assert questions == ['"Hamlet" is by "Bill"', 'Two\n"lines"']


def test_a_lone_column_keeps_its_unquoted_commas():
    questions = ["Is Paris, France big?", "Is 1,000 a lot?", "Is it a fact, claim, or guess?"]
    questions.append('"Hamlet", the play, is long')
    assert (
        read_sheet("q.csv", "\n".join(["question", *questions]).encode()).questions() == questions
    )


def test_a_workbook_reads_as_it_shows_whatever_is_formatted_or_calculated_beside_it():
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in (["question", "answer", "length"], ["One_x000D_\ntwo", 0.07, "=LEN(A2)"]):
        book.active.append(row)
    book.active["B2"].number_format = book.active["XFD1"].number_format = "0%"
    book.save(data)
    sheet = read_sheet("q.xlsx", data.getvalue())
    assert (sheet.questions(), sheet.column("answer")) == (["One\ntwo"], ["7%"])


@pytest.mark.parametrize("text", ["Mera 👩‍🔬 ✅", "盔苟辽饺" * 40])
def test_unusual_utf8_is_never_taken_for_another_encoding(text):
    data = f"prompt,answer\n{text},12\nA train covers 150 km.,60\nTotal,72\n".encode()
    assert read_sheet("q.csv", data).questions() == [text, "A train covers 150 km."]


@pytest.mark.parametrize(
    "text",
    [
        "question,type,truth\nIs it?,claim,true",
        "tag,question,truth\ntotals,Is it?,true",
        "Question #,Claim,Truth\n1,Is it?,true",
        "question,answer,ground_truth\nIs it?,no,yes",
        "question,label,expected\nIs it?,geography,1",
    ],
)
def test_the_question_and_the_truth_are_told_from_columns_that_look_like_them(text):
    sheet = read_sheet("q.csv", text.encode())
    assert (sheet.questions(), marks_of(sheet, Council())[0].truth) == (["Is it?"], True)


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("a.csv", b"id,body\n1,Is it?\n2,Or not?", "no column headed 'question'"),
        ("a.csv", b"question,truth\nA,1\n,0", "row 3, has no question"),
        ("a.csv", b'question,truth\n"Open,1\nB,0', "double quotes"),
        ("a.csv", b"question,truth\nA,1\nB, or C,0", "row 3, has more cells"),
        ("a.csv", b"question\n", "holds no questions"),
        ("a.jsonl", b'{"question": "A"}\n{"question"', "line 2"),
        ("a.jsonl", rb'{"question": "\ud83d"}', "half of a character"),
        ("a.csv", b"question\nA,true\nB,false", "row 2, has more cells"),
        ("a.csv", b"question\nA\n#REF!", "row 3, has the error #REF!"),
        pytest.param("a.xlsx", workbook(["question"], ["A"], ["=A2"]), "cell A3", id="formula"),
        pytest.param("a.xlsx", workbook(["A"], ["=A1"]), "cell A2", id="formula, no header"),
        ("a.xlsx", b"PK\x03\x04 and no more", "damaged"),
    ],
)
def test_an_ambiguous_file_is_refused_with_its_cause(name, data, words):
    with pytest.raises(Refusal) as refusal:
        sheet = read_sheet(name, data)
        marks_of(sheet, Council()), sheet.questions()
    assert words in refusal.value.message


def results(tmp_path, name="q.results.csv"):
    return list(csv.DictReader((tmp_path / name).open(encoding="utf-8-sig", newline="")))


@pytest.mark.both_stores
def test_results_keep_the_users_columns_and_no_cell_is_a_formula(command, fake, tmp_path, user):
    fake.script = votes(xai=rejection())
    (tmp_path / "q.csv").write_text(
        'verdict,question,truth,n\nmine,"=HYPERLINK(""x"")",yes,-3\n@me,B,no,+A1\n'
    )
    seats = [f"--seat={seat}" for seat in (HAIKU, GROK)]
    result = command("batch", "q.csv", *seats)
    assert "Estimate: about $" in result.stderr and "1 right, 1 wrong" in result.stdout
    first, second = results(tmp_path)
    assert (first["verdict"], first["verdict#2"], first[HAIKU], first[GROK]) == (
        "mine",
        "AGREE",
        "AGREE",
        "failed",
    )
    assert [first["question"], first["n"], second["verdict"], second["n"]] == [
        '\'=HYPERLINK("x")',
        "-3",
        "'@me",
        "'+A1",
    ]
    command("batch", "q.csv", *seats, "--out=o.jsonl")
    assert (
        json.loads((tmp_path / "o.jsonl").read_text().splitlines()[0])["question"]
        == '=HYPERLINK("x")'
    )
    assert len([seen for seen in fake.calls if seen.seat == HAIKU]) == 2 and user.get("runs") == {
        "runs": []
    }
    assert user.get("track-record")["outcomes"] == 2


def test_a_batch_is_refused_over_its_budget_stops_at_a_given_one_and_goes_on(
    command, fake, tmp_path
):
    (tmp_path / "q.txt").write_text("\n".join(f"Claim {n}" for n in range(200)))
    assert "over its budget" in command("batch", "q.txt").stderr and fake.calls == []
    flags = ["batch", "q.txt", f"--seat={HAIKU}", "--thrift"]
    stopped = command(*flags, "--budget=0.002")
    paid = [float(row["cost_usd"]) for row in results(tmp_path) if row["verdict"]]
    assert stopped.exit_code == 1 and "is spent" in stopped.stderr and 0 < sum(paid) <= 0.002
    assert command(*flags, "--budget=5").exit_code == 0 and len(fake.calls) == 200


def test_a_batch_gives_up_on_a_dead_key_and_asks_those_rows_again_later(command, fake, tmp_path):
    (tmp_path / "q.txt").write_text("\n".join(f"Claim {n}" for n in range(60)))
    fake.script = votes(rejection())
    assert "Invalid API key" in command("batch", "q.txt", f"--seat={HAIKU}").stderr
    assert len(fake.calls) < 30
    fake.script = votes()
    command("batch", "q.txt", f"--seat={HAIKU}")
    assert {row["verdict"] for row in results(tmp_path)} == {"AGREE"}


def test_many_questions_killed_halfway_repeat_no_finished_call(
    spawn, command, fake, tmp_path, engine
):
    (tmp_path / "q.txt").write_text("\n".join(f"Claim {n}" for n in range(400)))
    flags = ["batch", "q.txt", f"--seat={LUNA}"]
    process = spawn(*flags)
    eventually(lambda: len(fake.calls) >= 200, 90)
    process.kill()
    process.wait()
    series = f"batch:{Batches(engine).stored.all()[0].id}"
    records = [engine.record(run.id) for run in engine.listing.history(series=series, limit=1000)]
    finished = [record.question for record in records if record.seats[0].status == "done"]
    assert command(*flags).exit_code == 0
    asked = Counter(seen.prompt.splitlines()[-1] for seen in fake.calls)
    assert len(finished) > 160 and {asked[question] for question in finished} == {1}
    assert [row["verdict"] for row in results(tmp_path)] == ["AGREE"] * 400


@pytest.mark.both_stores
def test_an_upload_is_estimated_first_and_can_be_paused_and_resumed(user, fake):
    fake.script = votes(Reply(hold=(hold := threading.Event())))
    user.post("packs", name="one", seats=[HAIKU])
    file = (io.BytesIO(b"\n".join(b"Claim %d" % n for n in range(20))), "q.txt")
    batch = user.client.post("/api/batches?council=one", data={"file": file}).json
    assert (batch["status"], batch["rows"], fake.calls) == ("ready", 20, [])
    path = f"batches/{batch['id']}"
    user.post(f"{path}/start", 202)
    eventually(lambda: len(fake.calls) == 8)
    user.post(f"{path}/pause")
    hold.set()
    eventually(lambda: user.get(path)["done"] == 8)
    assert user.get(path)["status"] == "paused"
    user.post(f"{path}/start", 202)
    eventually(lambda: user.get(path)["status"] == "finished")
    assert (
        user.client.get(f"/api/{path}/results").text.count("AGREE") == 5 * 20
        and len(fake.calls) == 20
    )
    assert (
        user.client.delete(f"/api/{path}").status_code == 200
        and user.get("model-stats")["leaderboard"] == []
    )


def test_new_ranks_or_a_corrected_truth_do_not_make_a_batch_pay_again(
    command, user, fake, tmp_path
):
    for weight, truth in ((3, "no"), (1, "yes")):
        user.set(weights={"anthropic": weight})
        (tmp_path / "q.csv").write_text(f"question,truth\nIs it?,{truth}")
        result = command("batch", "q.csv")
    assert len(fake.calls) == 12 and "1 right, 0 wrong" in result.stdout


@pytest.mark.parametrize(("other", "split"), [("DISAGREE", True), ("PARTIAL", False)])
def test_the_results_say_which_kind_of_partial_a_row_is(command, fake, tmp_path, other, split):
    fake.script = votes(other, mistral="AGREE" if split else "PARTIAL")
    (tmp_path / "one.txt").write_text("Is it?")
    seats = ["--seat=mistral:one", "--seat=cohere:other"]
    command("batch", "one.txt", *seats, "--out=out.jsonl")
    row = json.loads((tmp_path / "out.jsonl").read_text())
    assert (row["verdict"], row["split"]) == ("PARTIAL", split)
