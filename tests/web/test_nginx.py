"""The documented nginx configuration, run for real."""

import shutil
import socket
import subprocess
import threading

import pytest
import requests

from tests.fake import Reply
from tests.support import LUNA, ROOT, certified, eventually, votes


@pytest.fixture
def proxied(environ, spawn, tmp_path):
    if not shutil.which("nginx"):
        pytest.skip("nginx is not on PATH")
    environ["CONSENSUS_TOKEN"] = "open sesame"
    inner = spawn("serve", "--port", 0).stdout.readline().split()[3].rpartition(":")[2]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    certified(tmp_path)
    site = (ROOT / "examples/nginx.conf").read_text().replace("/etc/consensus", str(tmp_path))
    site = site.replace(":5063", f":{inner}").replace("listen 443", f"listen 127.0.0.1:{port}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folders = " ".join(f"{kind}_temp_path {kind};" for kind in kinds)
    whole = f"daemon off; pid pid; events {{}} http {{ access_log off; {folders}\n{site} }}"
    (tmp_path / "nginx.conf").write_text(whole)
    with subprocess.Popen(["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        eventually((tmp_path / "pid").exists)
        session = requests.Session()
        session.trust_env, session.verify = False, str(tmp_path / "certificate.pem")
        yield session, f"https://127.0.0.1:{port}"
        nginx.terminate()


def test_behind_nginx_a_user_signs_in_over_tls_and_events_stream(proxied, fake):
    session, site = proxied
    fake.script = votes(Reply(hold=(hold := threading.Event())))
    session.headers["Origin"] = site
    assert session.get(site).status_code == 401
    assert session.post(site, data={"token": "open sesame"}).status_code == 200
    assert all(cookie.secure for cookie in session.cookies)
    run = session.post(f"{site}/api/runs", json={"question": "Is it?", "seats": [LUNA]}).json()
    with session.get(f"{site}/api/runs/{run['id']}/events", stream=True, timeout=30) as stream:
        lines = stream.iter_lines(None)
        next(line for line in lines if b"call.text" in line)
        hold.set()
        assert any(b'"verdict":"AGREE"' in line for line in lines)
