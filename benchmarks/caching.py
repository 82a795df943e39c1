"""The input cost of three rounds on a 50,000-token document, by the vendors' rules for caching."""

import tempfile
from pathlib import Path

from consensus.config.settings import Settings
from consensus.engine import Engine
from consensus.requests.schema import Ask, Document
from tests.fake import COURT, Fake
from tests.fake.server import list_price
from tests.support import votes

CACHING = ("anthropic", "openai", "gemini", "mistral", "groq")


def main() -> None:
    (fake := Fake()).keep_caches()
    fake.script = votes(xai="DISAGREE")
    documents = [Document(name="report.md", text="word " * 40_000)]
    with tempfile.TemporaryDirectory() as home:
        environ = fake.environ(*COURT) | {"CONSENSUS_HOME": home}
        engine = Engine(lambda: Settings(environ, Path(home)))
        engine.wait(
            engine.start(Ask(question="Is it?", documents=documents, rounds=3, budget_usd=20))
        )
        engine.close()
    for routes in (*([route] for route in CACHING), CACHING):
        calls = [seen for seen in fake.calls if seen.route in routes]
        paid, full = (
            sum(list_price(s, output=False, cached=c) for s in calls) for c in (True, False)
        )
        print(f"{', '.join(routes)}: ${paid:.4f} against ${full:.4f}, {paid / full:.2f}")
