"""What a user does, by name, and small helpers."""

import json
import os
import re
import ssl
import subprocess
import time
from pathlib import Path

from tests.fake import Reply, ballot

ROOT = Path(__file__).parent.parent
QUESTION = "Is the Pacific the largest ocean?"
SONNET, HAIKU = "anthropic:claude-sonnet-5-6", "anthropic:claude-haiku-5-5"
LUNA, GROK = "openai:gpt-6-luna", "xai:grok-4.3"
MISTRAL, COHERE = "mistral:mistral-small-latest", "cohere:command-a-03-2025"


def bare_environ():
    """The real environment without the developer's own keys and settings."""
    ours = re.compile(r"_API_KEY$|_BASE_URL$|_API_URL$|_TOKEN$|^CONSENSUS_|^OLLAMA_")
    return {name: value for name, value in os.environ.items() if not ours.search(name)}


def eventually(condition, timeout_s=30):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came to hold"
        time.sleep(0.01)
    return result


def votes(default="AGREE", **by_route):
    """A script: each route's vote, or its whole Reply."""

    def script(seen):
        chosen = by_route.get(seen.route, default)
        return chosen if isinstance(chosen, Reply) else Reply(ballot(chosen))

    return script


def rejection(status=401, message="Invalid API key", **headers):
    return Reply(status=status, body={"error": {"message": message}}, headers=headers)


def seat_of(record, seat_id):
    return next(seat for seat in record["seats"] if seat["id"] == seat_id)


class User:
    def __init__(self, client):
        self.client = client

    def post(self, path, expect=200, **body):
        response = self.client.post(f"/api/{path}", json=body)
        assert response.status_code == expect, response.text
        return response.json

    def get(self, path):
        response = self.client.get(f"/api/{path}")
        assert response.status_code == 200, response.text
        return response.json

    def start(self, question=QUESTION, **body):
        return self.post("runs", 202, question=question, **body)["id"]

    def refused(self, status=400, question=QUESTION, **body):
        return self.post("runs", status, question=question, **body)["error"]["message"]

    def events(self, run_id, **headers):
        with self.client.get(f"/api/runs/{run_id}/events", headers=headers) as response:
            lines = response.text.split("\n")
        return [json.loads(line[6:]) for line in lines if line.startswith("data: ")]

    def record(self, run_id):
        return self.get(f"runs/{run_id}")

    def finish(self, run_id):
        self.events(run_id)
        return self.record(run_id)

    def ask(self, question=QUESTION, **body):
        return self.finish(self.start(question, **body))

    def then(self, record, action, **body):
        self.post(f"runs/{record['id']}/{action}", 202, **body)
        return self.finish(record["id"])

    def set(self, expect=200, **settings):
        response = self.client.patch("/api/settings", json=settings)
        assert response.status_code == expect, response.text
        return response.json


def certified(folder, name="IP:127.0.0.1"):
    """A server's TLS context. Its `certificate.pem` and `key.pem` are left in the folder."""
    making = "openssl req -x509 -newkey ed25519 -nodes -keyout key.pem -out certificate.pem"
    naming = ["-subj", "/CN=test", "-addext", f"subjectAltName={name}"]
    subprocess.run([*making.split(), *naming], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "certificate.pem", folder / "key.pem")
    return context
