import json
import os
import pty
import signal
import subprocess
import threading

import pytest
import requests

from tests.fake import Reply, ballot
from tests.support import GROK, HAIKU, LUNA, QUESTION, SONNET, eventually, rejection, votes


def test_json_is_the_record_and_nothing_else_and_the_question_may_be_piped(spawn, user):
    process = spawn("ask", "--seat", LUNA, "--form=claim", "--json", stdin=subprocess.PIPE)
    output, errors = process.communicate("Är det så?\n")
    record = json.loads(output)
    assert (record["question"], errors, process.returncode) == ("Är det så?", "", 0)
    assert record == user.record(record["id"])


def test_a_terminal_gets_a_live_tree_and_ctrl_c_stops_the_run(spawn, fake, user, environ):
    environ |= {"TERM": "xterm", "COLUMNS": "120"}
    fake.script = votes(Reply(hold=threading.Event()))
    screen, terminal = pty.openpty()
    process = spawn("ask", QUESTION, "--seat", LUNA, stderr=terminal)
    shown = b""
    while b"one way" not in shown:
        shown += os.read(screen, 4096)
    assert b"Thinking" in shown
    process.send_signal(signal.SIGINT)
    assert "cancelled" in process.communicate()[0]
    assert (process.returncode, user.get("runs")["runs"][0]["status"]) == (1, "cancelled")


def test_the_result_shows_failures_and_obeys_no_markup_or_escape(command, fake):
    fake.script = votes(Reply(ballot(reason="[red]Plain\x1b[2J\x9b[/red]")), xai=rejection())
    result = command("ask", "--form=claim", "[bold]Is", "it?")
    assert result.exit_code == 0
    for words in (
        "[bold]Is it?",
        "[red]Plain",
        "Invalid API key",
        "AGREE  The council agrees",
        "would overturn it",
    ):
        assert words in result.stdout
    assert not {"\x1b", "\x9b"} & set(result.output)


def test_no_quorum_exits_1(command, fake):
    fake.script = votes(rejection())
    assert command("ask", QUESTION, "--seat", HAIKU).exit_code == 1


@pytest.mark.parametrize(
    "arguments",
    [
        [""],
        [QUESTION, "--seat", "nowhere:x"],
        [QUESTION, "--mode", "duel"],
        [QUESTION, "--council", "absent.yaml"],
        [QUESTION, "--weight", "xai"],
        ["--no-such"],
    ],
)
def test_a_wrong_call_exits_2_and_prints_no_json(command, fake, arguments):
    result = command("ask", *arguments, "--json")
    assert (result.exit_code, result.stdout, fake.calls) == (2, "", [])
    assert "Error" in result.stderr


def test_a_council_file_is_read_and_flags_override_it(command, tmp_path):
    (tmp_path / "pair.yaml").write_text(
        f"seats:\n  - model: {HAIKU}\n  - {GROK}\nweights: {{xai: 9}}\nrounds: 2"
    )
    record = json.loads(
        command("ask", QUESTION, "--council", "pair.yaml", "--rounds", 1, "--json").stdout
    )
    assert (record["council"]["weights"], record["council"]["rounds"]) == (
        {"anthropic": 3, "xai": 9},
        1,
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("seats: [a\nb: 1", "line 2"),
        ("rounds: 1\nrounds: 2", "twice"),
        ("seats: &a [*a]", "aliases"),
        ("api_key: x", "api_key"),
        ("[" * 5000, "deeply"),
    ],
    ids=range(5),
)
def test_a_broken_council_file_names_the_line_or_field(command, tmp_path, text, words):
    (tmp_path / "bad.yaml").write_text(text)
    assert words in command("ask", QUESTION, "--council", "bad.yaml").stderr


def test_a_preview_calls_nothing(command, fake):
    assert "Estimate: about $" in command("ask", QUESTION, "--preview").stdout
    assert fake.calls == []


def test_a_run_can_be_questioned_exported_imported_and_deleted(command, fake, tmp_path):
    def record(*arguments):
        return json.loads(command(*arguments, "--json").stdout)

    (tmp_path / "note.md").write_text("The sea is wide.")
    fake.script = votes(xai=rejection())
    run_id = record("ask", QUESTION, "--seat", SONNET, "--seat", GROK, "--file", "note.md")["id"]
    assert "The sea is wide." in fake.calls[0].prompt
    fake.script = votes(xai="DISAGREE")
    assert record("resume", run_id, "--seat", GROK)["seats"][1]["vote"] == "DISAGREE"
    assert record("recount", run_id, "--weight", "xai=5")["verdict"] == "DISAGREE"
    assert "The first, independent verdict: Agree" in command("argue", run_id).stdout
    assert "AGREE both ways" in command("wording", run_id).stdout
    assert (
        record("ask", "Is it really?", "--follows", run_id, "--thrift")["seats"][1]["status"]
        == "skipped"
    )
    assert command("show", run_id, "--markdown").stdout.startswith(f"# {QUESTION}")
    (tmp_path / "run.json").write_text(command("show", run_id, "--json").stdout)
    command("delete", run_id)
    assert "No run matches" in command("history", "pacific").stderr
    assert record("import", "run.json")["id"] in command("history", "pacific").stdout


def test_with_nothing_set_up_it_says_what_to_do_and_downloads_nothing_unasked(
    command, only, engine
):
    only()
    assert "consensus local setup" in command("ask", QUESTION).stderr
    offer = command("local", "setup", stdin="n\n")
    assert ("8.5 GB" in offer.output, "weak" in offer.output) == (True, True)
    assert not (engine.settings().home / "models").exists()


def test_serving_beyond_loopback_needs_a_token(command):
    assert "CONSENSUS_TOKEN" in command("serve", "--host", "0.0.0.0").stderr


def test_ctrl_c_ends_the_server_with_a_stream_open_and_leaves_the_run_resumable(
    spawn, fake, user, one_sdk
):
    fake.script = votes(Reply(hold_headers=threading.Event()))
    server = spawn("serve", "--port", 0)
    url = server.stdout.readline().split()[3]
    run_id = requests.post(f"{url}/api/runs", json={"question": QUESTION, "seats": [LUNA]}).json()[
        "id"
    ]
    with requests.get(f"{url}/api/runs/{run_id}/events", stream=True):
        eventually(lambda: fake.calls)
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == 0
    assert user.record(run_id)["status"] == "interrupted"


def test_flags_add_to_a_council_files_exclusions_and_weights(command, tmp_path):
    (tmp_path / "mine.yaml").write_text("without: [openai]\nweights: {xai: 9}\n")
    flags = ["--without=groq", "--weight=mistral=2", "--preview", "--json"]
    shown = json.loads(command("ask", "--council=mine.yaml", *flags, "x").stdout)
    weights = shown["council"]["weights"]
    assert (weights["xai"], weights["mistral"]) == (9, 2) and not {"openai", "groq"} & set(weights)


def test_help_loads_none_of_the_engine(spawn, environ):
    environ["PYTHONPROFILEIMPORTTIME"] = "1"
    output, imports = spawn("--help").communicate()
    assert "Usage" in output and "consensus.cli.ask" in imports and "pydantic" not in imports
