"""`make test-live`: one real vote for each key in your environment or .env, for a few cents."""

import os

import pytest

from consensus.config.settings import Settings
from consensus.engine import Engine
from consensus.requests.schema import Ask
from llm_providers.routes import ROUTES
from tests.support import QUESTION, ROOT


@pytest.mark.live
@pytest.mark.parametrize(
    "route", [route for route in ROUTES.values() if route.needs_key], ids=lambda r: r.name
)
def test_a_hosted_provider_votes(route, tmp_path):
    endpoint = Settings(os.environ, ROOT).endpoints[route.name]
    if not endpoint.key:
        pytest.skip(f"{route.key_variables[0]} is not set")
    variables = {
        route.key_variables[endpoint.bearer]: endpoint.key,
        f"{route.name.upper()}_BASE_URL": endpoint.base_url,
    }
    engine = Engine(lambda: Settings(variables | {"CONSENSUS_HOME": str(tmp_path)}, tmp_path))
    run_id = engine.start(Ask(question=QUESTION, budget_usd=0.1))
    list(engine.follow(run_id))
    assert [
        (seat.vote, seat.error) for seat in engine.record(run_id).seats if seat.vote != "AGREE"
    ] == []
