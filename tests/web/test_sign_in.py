"""Signing in and out, and who else may bring the token."""

import hashlib
import hmac
import time

import pytest

from consensus.web import create_app
from tests.support import QUESTION, ROOT

TOKEN = "open sesame"
EXTENSION = {"Origin": "chrome-extension://abcdef", "Sec-Fetch-Site": "cross-site"}
CHAT = {"model": "court", "messages": [{"role": "user", "content": QUESTION}]}


@pytest.fixture
def open_browser(engine, environ):
    """Each is at a server of its own, on one store."""
    environ["CONSENSUS_TOKEN"] = TOKEN

    def signed_in(token=TOKEN):
        client = create_app(engine, ROOT).test_client()
        client.post("/", data={"token": token})
        return client

    return signed_in


def test_a_pasted_token_may_have_space_around_it_and_leads_on_to_the_link(open_browser):
    client = open_browser(None)
    response = client.post("/history?q=z%C3%BCrich", data={"token": f" {TOKEN} \n"})
    assert response.location == "/history?q=z%C3%BCrich"
    assert client.get("/api/runs").status_code == 200


def test_signing_out_ends_that_session_everywhere_and_no_other(open_browser):
    mine, other, copy = open_browser(), open_browser(), open_browser(None)
    copy.set_cookie("consensus_session", mine.get_cookie("consensus_session").value)
    assert "Sign out" in copy.get("/history").text
    assert mine.post("/sign-out", headers={"Origin": "http://other.test"}).status_code == 403
    assert "Access token" in mine.post("/sign-out", follow_redirects=True).text
    assert [c.get("/api/runs").status_code for c in (mine, copy, other)] == [401, 401, 200]


@pytest.mark.parametrize(("left_s", "status"), [(60, 200), (-60, 401)])
def test_a_session_from_before_an_upgrade_lasts_its_time(open_browser, left_s, status):
    client, expires = open_browser(None), str(int(time.time()) + left_s)
    seal = hmac.new(TOKEN.encode(), expires.encode(), hashlib.sha256).hexdigest()
    client.set_cookie("consensus_session", f"{expires}.{seal}")
    assert client.get("/api/runs").status_code == status


def test_a_browser_extension_with_the_token_may_ask(open_browser, only):
    only("mistral")
    client = open_browser(None)
    asking = {"Access-Control-Request-Headers": "authorization"}
    allowed = client.options("/v1/chat/completions", headers=EXTENSION | asking)
    assert allowed.headers["Access-Control-Allow-Headers"] == "authorization"
    headers = EXTENSION | {"Authorization": f"Bearer {TOKEN}"}
    reply = client.post("/v1/chat/completions", json=CHAT, headers=headers)
    assert "agree" in reply.json["choices"][0]["message"]["content"].lower()
    assert reply.headers["Access-Control-Allow-Origin"] == EXTENSION["Origin"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        (EXTENSION, 401),
        (EXTENSION | {"Authorization": "Bearer guess"}, 401),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://other.test", "Authorization": "Bearer guess"}, 403),
    ],
)
def test_a_session_lets_no_extension_or_site_ask(open_browser, fake, headers, status):
    response = open_browser().post("/v1/chat/completions", json=CHAT, headers=headers)
    assert (response.status_code, fake.calls) == (status, [])


def test_with_no_token_an_extension_is_told_to_set_one_and_nobody_signs_out(user):
    refused = user.client.post("/v1/chat/completions", json=CHAT, headers=EXTENSION)
    assert (refused.status_code, "CONSENSUS_TOKEN" in refused.text) == (403, True)
    assert "Sign out" not in user.client.get("/").text
