"""A page that the user attaches is fetched from public addresses only, within limits."""

import gzip
import itertools
import time
import tracemalloc

import pytest

from consensus.uploads import fetching
from tests.pictures import plain
from tests.support import HAIKU, certified
from tests.web_site import SEEMS_PUBLIC, web  # noqa: F401

ZOO = """<html><body><div><table><tr><td><ul><li>Adults 9 euros</li></ul></td>
<td><p>Dogs are <i>not</i> allowed on <b>Sundays</b>.</p></td></tr></table></div></body></html>"""


@pytest.fixture
def site(web):  # noqa: F811
    return web


def fetched(user, url):
    return user.post("pages", url=url)


def refusal(user, url, status=400):
    return user.post("pages", status, url=url)["error"]["message"]


def test_the_seats_get_the_text_that_the_user_was_shown(command, fake, site):
    url = site.serves("/zoo", ZOO)
    result = command("ask", "Is it cheap?", "--url", f"{url}#prices", f"--seat={HAIKU}")
    for words in ("Adults 9 euros", "Dogs are not allowed on Sundays.", url):
        assert words in result.stderr
        assert words in fake.calls[0].prompt


def test_menus_are_dropped_and_the_user_is_told(user, site):
    menu = "<nav>Home Shop Contact Careers</nav><div>Accept all cookies</div>"
    article = "<article><header>By the keeper</header><p>We open at nine.</p></article>"
    page = fetched(user, site.serves("/", f"{menu}<main>{article}</main><footer>Legal</footer>"))
    assert page["text"].split() == "By the keeper We open at nine.".split()  # noqa: SIM905
    assert page["notes"] == [
        "Only its main text is sent. 64% of the page, such as menus, is left out."
    ]


def test_a_link_in_the_question_is_offered_and_not_fetched(command, site):
    result = command("ask", f"Is {site.serves('/zoo', ZOO)} right?", f"--seat={HAIKU}")
    assert (f"add --url {site.url}/zoo\n" in result.stderr, site.visits) == (True, [])


def test_a_redirect_is_followed_and_other_kinds_are_read_as_files_are(user, site):
    site.serves(
        "/new", [gzip.compress(b"<b>Plain</b>")], Content_Type="text/plain", Content_Encoding="gzip"
    )
    assert fetched(user, site.serves("/old", "", 302, Location="new"))["text"] == "<b>Plain</b>"
    picture = fetched(user, site.serves("/a", [plain()], Content_Type="image/png"))
    assert picture["images"][0]["width"] == 64


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.0.1", "169.254.0.1"),
        *("100.64.0.1", "224.0.0.1", "::1", "::", "fe80::1", "fd00::1", "fec0::1", "ff02::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::"),
    ],
)
def test_these_are_not_public(address):
    assert (fetching.is_public(address), fetching.is_public("11.0.0.1")) == (False, True)


def test_a_private_address_is_refused_by_name_by_number_and_after_a_redirect(user, fake, site):
    inner = fake.url.replace("127.0.0.1", "inner.test")
    site.names["mixed.test"] = [SEEMS_PUBLIC, "127.0.0.1"]
    redirect = site.serves("/", "", 307, Location=f"{inner}/openai/models")
    for url in (fake.url, inner, redirect, site.url.replace("example", "mixed")):
        assert "is not a public address" in refusal(user, url)
    assert (fake.requests, len(site.visits)) == ([], 1)


def test_a_name_that_changes_its_address_is_reached_where_it_was_checked(user, site):
    answers = iter([[SEEMS_PUBLIC]])
    site.names["example.test"] = lambda: next(answers, ["127.0.0.1"])
    assert "Adults" in fetched(user, site.serves("/", ZOO))["text"]


def test_https_checks_the_name_on_the_certificate(user, site, tmp_path, monkeypatch):
    context, certificate = certified(tmp_path, "DNS:example.test"), tmp_path / "certificate.pem"
    accept = site.get_request
    site.get_request = lambda: (context.wrap_socket(accept()[0], server_side=True), ("", 0))
    site.names["other.test"] = [SEEMS_PUBLIC]
    url = site.serves("/", ZOO).replace("http:", "https:")
    assert "self-signed certificate" in refusal(user, url)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert "Adults" in fetched(user, url)["text"]
    assert "Hostname mismatch" in refusal(user, url.replace("example", "other"))


def test_nothing_is_fetched_offline(user, site):
    user.set(offline=True)
    assert ("Offline mode" in refusal(user, site.serves("/", ZOO), 409), site.visits) == (True, [])


@pytest.mark.parametrize("packed", [False, True])
def test_a_page_without_end_is_refused_in_little_memory(user, site, packed):
    block = b" " * 1_000_000
    endless = itertools.repeat(gzip.compress(block) if packed else block)
    url = site.serves("/", endless, Content_Encoding="gzip" if packed else "identity")
    tracemalloc.start()
    message = refusal(user, url, 413)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ("larger than 25 MB" in message, peak < 100_000_000) == (True, True)


def test_a_page_that_drips_is_given_up(user, site, monkeypatch):
    monkeypatch.setattr(fetching, "MOST_SECONDS", 0.3)
    drips = (time.sleep(0.05) or b"." for _ in itertools.count())
    assert "did not finish in 0.3 seconds" in refusal(user, site.serves("/", drips))


def test_other_mishaps_name_their_cause(user, site):
    causes = {
        site.serves("/loop", "", 302, Location="/loop"): "in a loop",
        site.serves("/file", "", 302, Location="file:///notes.txt"): "Only http and https",
        site.serves("/app", "<script>draw()</script>"): "If a script draws the page",
        site.serves("/cut", "<p>Half", Content_Length="900"): "its reply broke off",
        f"{site.url}/absent": "HTTP 404",
        "http://absent.test/": "Name or service not known",
        "http://me:word@example.test/": "a name or a password",
        "http://[": "no web address",
    }
    for url, cause in causes.items():
        assert cause in refusal(user, url)
