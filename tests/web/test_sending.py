"""Reports go by email and to chats, and an address stays a secret."""

import email.policy
import json
import socket

import pytest
from aiosmtpd.controller import Controller

from consensus.tasks.scheduler import Scheduler
from tests.fake import Reply
from tests.scripts import deliberating
from tests.support import LUNA, eventually


@pytest.fixture
def mailbox():
    class Box(list):
        async def handle_DATA(self, _server, _session, envelope):  # noqa: N802
            self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    box = Box()
    box.address = f"mailto://127.0.0.1:{port}?from=me@example.com&to=you@example.com"
    (server := Controller(box, "127.0.0.1", port)).start()
    yield box
    server.stop()


def test_a_boards_report_is_mailed_with_its_file_and_as_text(command, fake, mailbox):
    fake.script = deliberating()
    idea = "Dog food <img src=x>\nBcc: other@example.com"
    assert command("board", "--idea", idea, "--send", mailbox.address).exit_code == 0
    (mail,) = mailbox
    assert mail["Subject"] == " ".join(idea.split()) and mail["Bcc"] is None
    assert "Delivery is dear." in mail.get_body(["plain"]).get_content()
    assert mail.get_body(["html"]) is None
    assert [part.get_filename()[-5:] for part in mail.iter_attachments()] == [".html"]


def test_a_task_mails_every_report(user, engine, mailbox):
    user.post("packs", name="one", seats=[LUNA])
    plan = {"name": "Daily", "question": "Is it?", "council": "one", "sends": "reports"}
    user.post("tasks", **plan, webhook=mailbox.address)
    user.finish(user.post("tasks/Daily/run", 202)["id"])
    eventually(lambda: Scheduler(engine).tick() or mailbox)
    assert "Agree." in mailbox[0].get_body(["plain"]).get_content()
    assert "example.com" not in json.dumps(user.get("tasks"))


def test_a_chat_gets_it_and_nobody_is_summoned(user, fake):
    record, fake.list_reply = user.ask("@everyone, is it?", seats=[LUNA]), Reply(body={})
    user.post(f"runs/{record['id']}/send", to=f"{fake.url.replace('http', 'json')}/hook/x")
    assert "everyone, is it?" in (said := fake.requests[-1].body["message"]) and "@" not in said


def test_a_failure_names_its_cause_and_never_the_address(user, fake, command):
    path = f"runs/{user.ask(seats=[LUNA])['id']}/send"
    fake.list_reply = Reply(status=401, body={})
    refused = user.post(path, 502, to=f"{fake.url.replace('http', 'json')}/hook/secret")
    assert "turned it away" in str(refused) and "secret" not in str(refused)
    assert "not an address" in str(user.post(path, 400, to="you@example.com"))
    assert command("board", "--idea=It", "--send=nowhere").exit_code == 2
    user.set(offline=True)
    user.post(path, 409, to=f"{fake.url}/hook/secret")
    assert len(fake.calls) == sum("hook" in seen.path for seen in fake.requests) == 1
