"""No reply crashes a parser, or has it invent a vote. `benchmarks/parsers.py` times them."""

from hypothesis import given, settings
from hypothesis import strategies as st

from consensus.forms.claim.reader import read_ballot
from consensus.grounding.arithmetic import calculate
from consensus.reading.answer import read_envelope
from consensus.reading.claims import read_claims
from consensus.reading.ranking import labels, read_ranking
from consensus.reading.report import read_report

ANSWERS = {"a": "The wall is long and old.", "b": "The wall is short."}
PIECES = [
    *"\n :.,;*#>`-=()[]{}\"'%^/1290ABC",
    *("VOTE", "AGREE", "DISAGREE", "CONFIDENCE", "SUMMARY", "UNKNOWNS", "ABSTAIN", "FINAL RANKING"),
    *("Response ", "## Kill criteria", "km", "miles", " is ", "sqrt", "e308", "°F", "\u202e", "\0"),
    *('{"claims":[', '"positions":[', '{"claim":"x",', '"answer":1,', '"stance":"asserts",'),
    *('"passage":"The wall is long"', '"confidence":', "null", "NaN", "true"),
]
replies = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join)
sums = st.lists(
    st.sampled_from([*"0129.+-*/^()= %e", "km", " is ", "9999", "sqrt(", "C"]), max_size=16
)


@given(replies)
@settings(max_examples=1500)
def test_whatever_is_read_was_really_written(reply):
    if ballot := read_ballot(reply):
        assert ballot.vote[:5] in reply.upper() or "VOTE" in reply.upper()
    if ranking := read_ranking(reply, 3):
        ranked = [label for tier in ranking.tiers for label in tier]
        assert "RANKING" in reply.upper() and len(ranked) == len(set(ranked) & set(labels(3)))
    if found := read_claims(reply, ANSWERS):
        assert all("wall" in p.passage.lower() for claim in found.claims for p in claim.positions)
    assert read_envelope(reply).confidence is None or "CONFIDENCE" in reply.upper()
    assert read_report(reply) is None


@given(sums.map("".join), sums.map("".join))
@settings(max_examples=1500)
def test_the_calculator_names_its_source_whenever_it_rules(left, right):
    found = calculate(f"{left} = {right}")
    assert found is None or (found.verdict == "unchecked") == (found.source is None)
