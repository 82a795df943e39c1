import re
import threading

import pytest

from consensus.web import create_app, streams
from tests.support import HAIKU, ROOT


def test_a_foreign_host_is_refused(user):
    statuses = [
        user.client.get("/api/runs", headers={"Host": host}).status_code
        for host in ("other.test", "localhost.other.test", "[::1]:5063", "localhost:5063")
    ]
    assert statuses == [403, 403, 200, 200]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.test"},
        {"Origin": "null"},
        {"Origin": "http://localhost:1"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_a_cross_site_write_is_refused(user, fake, headers):
    assert (
        user.client.post("/api/runs", json={"question": "Is it?"}, headers=headers).status_code
        == 403
    )
    assert fake.calls == []


def test_pages_carry_a_strict_policy(user):
    policy = user.client.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_streams_past_the_cap_get_503_until_one_closes(user, monkeypatch):
    run_id = user.ask(seats=[HAIKU])["id"]
    monkeypatch.setattr(streams, "_places", threading.BoundedSemaphore(1))
    with user.client.get(f"/api/runs/{run_id}/events"):
        assert user.client.get(f"/api/runs/{run_id}/events").status_code == 503
    assert user.events(run_id)


@pytest.fixture
def guarded(engine, environ):
    environ["CONSENSUS_TOKEN"] = "open sesame"
    return create_app(engine, ROOT)


def test_with_a_token_every_route_but_health_needs_it(guarded):
    client = guarded.test_client()
    for rule in guarded.url_map.iter_rules():
        if rule.endpoint != "runs.health":
            path = rule.build(dict.fromkeys(rule.arguments, "history") | {"row": 1})[1]
            for method in rule.methods - {"OPTIONS"}:
                assert client.open(path, method=method).status_code == 401, (method, path)
    assert client.get("/api/health").status_code == 200
    statuses = [
        client.get(f"/static/{path}").status_code for path in ("css/base.css", "js/ask/page.js")
    ]
    assert statuses == [200, 401], "the sign-in page gets its styles, and no more"
    assert (
        client.get("/api/runs", headers={"Authorization": "Bearer open sesame"}).status_code == 200
    )


def test_signing_in_sets_a_guarded_cookie_that_is_not_the_token(guarded):
    client = guarded.test_client()
    assert "not the token" in client.post("/history", data={"token": "guess"}).text
    response = client.post("/history", data={"token": "open sesame"})
    cookie = response.headers["Set-Cookie"]
    assert (
        response.location,
        "HttpOnly" in cookie,
        "SameSite=Lax" in cookie,
        "sesame" in cookie,
    ) == ("/history", True, True, False)
    assert client.get("/api/runs").status_code == 200


def test_wrong_guesses_are_slowed(guarded):
    client = guarded.test_client()
    statuses = [
        client.get("/api/runs", headers={"Authorization": f"Bearer {n}"}).status_code
        for n in range(20)
    ]
    assert (statuses[0], statuses[-1]) == (401, 429)


def test_a_browser_gets_a_page_for_a_wrong_address_and_a_program_gets_json(user):
    page = user.client.get("/<b>", headers={"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"})
    assert (page.status_code, page.mimetype) == (404, "text/html") and "&lt;b&gt;" in page.text
    assert "/nowhere" in user.client.get("/nowhere").json["error"]["message"]


def test_a_changed_script_gets_a_new_address_and_so_may_be_cached(engine, tmp_path):
    (tmp_path / "templates").symlink_to(ROOT / "templates")
    (script := tmp_path / "static/js/ask/page.js").parent.mkdir(parents=True)
    client, seen = create_app(engine, tmp_path).test_client(), set()
    for text in ("old", "newer"):
        script.write_text(text)
        seen.add(address := re.search(r'"module" src="(.+?)"', client.get("/").text)[1])
        with client.get(address) as response:
            assert response.text == text and response.cache_control.immutable
    assert len(seen) == 2
