"""What goes with a question on the command line. Pipes are real, and so are the processes."""

import json
import os
import subprocess
import sys

import pytest

from tests.files import pdf, words
from tests.support import LUNA, ROOT, bare_environ

ASK = ("ask", "--seat", LUNA, "--json")


def asked(output):
    record = json.loads(output)
    return record["question"], {each["name"]: each["text"] for each in record["documents"]}


@pytest.fixture
def hasty(environ, tmp_path):
    """The real program on an open pipe, with less patience, so that the tests are quick."""
    program = (
        "from consensus.cli import run, standard_input as s; import pathlib;"
        "s._UNTIL_A_WORD, s._UNTIL_UNUSED, s._UNTIL_STALLED = 0.1, 0.3, 0.5; run(pathlib.Path())"
    )
    started = []

    def start(*arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        variables = bare_environ() | environ | {"PYTHONPATH": str(ROOT)}
        command = [sys.executable, "-c", program, *arguments]
        started.append(subprocess.Popen(command, env=variables, cwd=tmp_path, text=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_what_a_slow_program_pipes_in_is_attached(spawn, fake):
    read, write = os.pipe()
    os.set_blocking(read, False)  # as Node leaves it
    process = spawn(*ASK, "Does this break the API?", stdin=read)
    assert "Waiting for standard input" in process.stderr.readline()
    os.write(write, b"-def old():\n")
    os.close(write)
    output, errors = process.communicate()
    assert asked(output) == ("Does this break the API?", {"standard input": "-def old():"})
    assert errors == "Attached standard input (11 characters).\n"
    assert "-def old():" in fake.calls[0].prompt


def test_a_redirected_pdf_is_attached_and_no_stdin_leaves_it_unread(spawn, tmp_path):
    (tmp_path / "a").write_bytes(pdf(words("Offer")))
    with (tmp_path / "a").open("rb") as file:
        output, errors = spawn(*ASK, "Is it?", "--no-stdin", stdin=file).communicate()
        assert (asked(output), errors, file.tell()) == (("Is it?", {}), "", 0)
        output, _ = spawn(*ASK, "Is it?", stdin=file).communicate()
    assert asked(output) == ("Is it?", {"standard input": "Offer"})


def test_a_pipe_that_stays_silent_is_left_out_with_a_word(hasty):
    process = hasty(*ASK, "Is it?")
    assert asked(process.stdout.read()) == ("Is it?", {})
    assert "Nothing came on standard input" in process.stderr.read()
    assert process.wait() == 0


def test_input_that_comes_too_late_is_reported(hasty):
    process = hasty(*ASK, "Is it?")
    assert any("Nothing came" in line for line in process.stderr)
    assert "too late: no seat saw it" in process.communicate("Late")[1]


def test_a_pipe_that_stalls_is_refused_rather_than_sent_in_part(hasty, fake):
    process = hasty(*ASK, "Is it?")
    process.stdin.write("The first half")
    process.stdin.flush()
    assert (process.wait(), fake.calls) == (2, [])
    assert "Use --file - to wait" in process.stderr.read()


def test_an_empty_pipe_is_mentioned(spawn):
    process = spawn(*ASK, "Is it?", "--preview", stdin=subprocess.PIPE)
    assert process.communicate("")[1] == "Skipped standard input, which is empty.\n"


def test_a_dash_is_standard_input_which_cannot_be_the_question_too(command):
    result = command(*ASK, "--file", "-", "Is", "it?", stdin="Text")
    assert asked(result.stdout) == ("Is it?", {"standard input": "Text"})
    for flags in (["--file", "-"], ["--no-stdin"]):
        result = command(*ASK, *flags, stdin="Text")
        assert result.exit_code == 2 and "The question is missing" in result.stderr


@pytest.fixture
def tree(tmp_path):
    for path in ("src/a/util.py", "src/b/util.py", "src/b/main.py", "tests/x"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(f"# {path}")
    (tmp_path / "src/a/__init__.py").touch()
    (tmp_path / "src/a/cache").mkdir()
    return sorted(str(path.relative_to(tmp_path)) for path in tmp_path.glob("src/*/*"))


@pytest.mark.parametrize(
    "line",
    [
        ["--file", ..., "Which is best?"],
        ["Which is best?", "--file", ...],
        ["Which", "is", "best?", "--file", ..., "--rounds", "1"],
        ["--file=src/b/main.py", ..., "Which", "is", "best?"],
    ],
)
def test_a_glob_attaches_every_match_and_no_path_joins_the_question(command, tree, line):
    result = command(*ASK, *(part for word in line for part in (tree if word is ... else [word])))
    assert asked(result.stdout) == (
        "Which is best?",
        {
            "src/a/util.py": "# src/a/util.py",
            "src/b/util.py": "# src/b/util.py",
            "main.py": "# src/b/main.py",
        },
    )
    assert "Skipped __init__.py, which is empty." in result.stderr
    assert "Attached 0 files from src/a/cache" in result.stderr


def test_an_unquoted_question_keeps_its_words(command, tree):
    for question in ("tests are enough", "Is src/a/util.py right?"):
        result = command(*ASK, "--file", "src/b/main.py", *question.split())
        assert asked(result.stdout) == (question, {"main.py": "# src/b/main.py"})
    result = command(*ASK, "--file", "src/b/main.py", "-", stdin="Is it?")
    assert asked(result.stdout) == ("Is it?", {"main.py": "# src/b/main.py"})


def test_a_glob_that_matches_nothing_is_refused(command, tree, fake):
    result = command(*ASK, "--file", "src/b/main.py", "src/*.rs", "Which is best?")
    assert (result.exit_code, fake.calls) == (2, [])
    assert "'src/*.rs' does not exist" in result.stderr


def test_the_name_of_the_home_folder_is_never_sent(command, tmp_path, monkeypatch):
    paths = [tmp_path / "alice/plans/a.md", tmp_path / "shared/a.md"]
    for path in paths:
        path.parent.mkdir(parents=True)
        path.write_text("Text")
    monkeypatch.setenv("HOME", str(tmp_path / "alice"))
    _, documents = asked(command(*ASK, "Is it?", "--file", *paths).stdout)
    assert list(documents) == ["~/plans/a.md", "shared/a.md"]


def test_a_board_takes_a_glob_and_a_pipe_too(command, tree):
    result = command("board", "--fast", "--json", "--idea", "Ship", "--file", *tree, stdin="Plan")
    idea, documents = asked(result.stdout)
    assert (idea, len(documents), documents["standard input"]) == ("Ship", 4, "Plan")
