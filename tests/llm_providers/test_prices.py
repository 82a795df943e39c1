import genai_prices
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consensus.config import court
from llm_providers.contract import Endpoint, Usage
from llm_providers.prices import cost_of
from llm_providers.routes import ROUTES

LISTED = [
    (route, model)
    for route, _, model in (seat.partition(":") for seat in court.SEATS)
    if cost_of(Endpoint(ROUTES[route], ""), model, Usage(1, 1))
]
AROUND_THE_TIERS = [edge + step for edge in (128_000, 200_000, 272_000) for step in (-1, 0, 1, 2)]
counts = st.integers(0, 10**6)


@settings(max_examples=500)
@given(
    st.sampled_from([*LISTED, ("gemini", "gemini-2.5-pro")]),
    st.sampled_from([1, 2, *AROUND_THE_TIERS]) | st.integers(1, 10**6),
    st.tuples(counts, counts, counts),
)
def test_a_call_costs_just_what_the_price_list_says(seat, read, others):
    (route, model), (written, cached, kept) = seat, others
    cached %= read + 1
    kept %= read - cached + 1
    listed = genai_prices.calc_price(
        genai_prices.Usage(
            input_tokens=read,
            output_tokens=written,
            cache_read_tokens=cached,
            cache_write_tokens=kept,
        ),
        model,
        provider_id=ROUTES[route].price_list,
    )
    usage = Usage(read, written, cached, cache_write_tokens=kept)
    assert cost_of(Endpoint(ROUTES[route], ""), model, usage) == float(listed.total_price)


@pytest.mark.parametrize("usage", [Usage(-5, 10), Usage(10, -5), Usage(10, 5, -1)])
def test_counts_that_make_no_sense_have_no_price(usage):
    route, model = LISTED[0]
    assert cost_of(Endpoint(ROUTES[route], ""), model, usage) is None
