import pytest

from consensus.counting import borda, divergence
from consensus.reading.answer import read_envelope, without_envelope
from consensus.reading.claims import read_claims
from consensus.reading.ranking import read_ranking
from tests.scripts import claim, claims


@pytest.mark.parametrize(
    ("reply", "tiers"),
    [
        ("FINAL RANKING:\n1. Response C\n2. Response A\n3. Response B", "C A B"),
        (
            "**Final Ranking**\n\n1) **Response C** - best\n2) Response A: fair\n3) response b",
            "C A B",
        ),
        ("### FINAL RANKING: C > A > B", "C A B"),
        ("Final ranking: 1. C, 2. A, 3. B", "C A B"),
        ("FINAL RANKING:\n- Response C\n- Response A\n- Response B", "C A B"),
        ("FINAL RANKING:\n1. Response C = Response A\n3. Response B", "CA B"),
        ("FINAL RANKING:\n1. A\n2. B\nOn reflection:\nFINAL RANKING:\n1. B\n2. A", "B A"),
        ('{"ranking": ["B", "C", "A"]}', "B C A"),
        ("Response B is best, then Response A, then Response C.", None),
        ("FINAL RANKING:\n1. A strong answer\n2. B grade work", None),
        ("FINAL RANKING:\n1. Response A\n2. Response A\n3. Response B", None),
        ("FINAL RANKING:\n1. Response D\n2. Response A", None),
        ("> FINAL RANKING:\n> 1. Response A\n> 2. Response B", None),
        ("Final ranking (worst to best):\n1. Response A\n2. Response B", None),
    ],
)
def test_a_ranking_is_read_in_its_usual_forms_and_never_guessed(reply, tiers):
    found = read_ranking(reply, 3)
    assert (found and " ".join(map("".join, found.tiers))) == tiers


def test_borda_scores_are_normalised_over_the_ballots_that_ranked_each_answer():
    ballots = [borda.Preference([["a"], ["b"], ["c"]], 3), borda.Preference([["d"], ["b", "c"]], 3)]
    found = {s.seat: (float(s.score), s.place, s.tied) for s in borda.tally(ballots)}
    assert found == {
        "a": (1, 1, True),
        "d": (1, 1, True),
        "b": (0.375, 3, False),
        "c": (0.125, 4, False),
    }


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        (
            "CONFIDENCE: 80\nUNKNOWNS: the load; the team\nABSTAIN: no",
            (0.8, ["the load", "the team"], False),
        ),
        ('```json\n{"confidence": 0.6, "unknowns": [], "abstain": true}\n```', (0.6, [], True)),
        ("", (None, None, None)),
    ],
)
def test_what_an_envelope_lacks_stays_null(ending, expected):
    found = read_envelope(f"Use SQLite.\n\n{ending}")
    assert (found.confidence, found.unknowns, found.abstains) == expected
    assert without_envelope(f"Use SQLite.\n\n{ending}") == "Use SQLite."


def test_claims_are_mended_but_a_seat_on_both_sides_or_a_stray_word_is_dropped():
    answers = {"a": "The wall is visible from orbit.", "b": "It is not visible from orbit."}
    sides = [
        (1, "asserts", "is visible from orbit"),
        (1, "denies", "The wall is visible"),
        (2, "denies", "not visible from orbit"),
    ]
    reply = claims(claim("Visible.", *sides), claim("Old.", (1, "asserts", "The")))
    found = read_claims(f"Here:\n```json\n{reply[:-1]},}}\n```", answers)
    assert [(p.seat, p.stance) for c in found.claims for p in c.positions] == [("b", "denies")]
    assert found.discarded == 1
    assert read_claims(f"{reply}\nNote the {{braces}}.", answers) == found


@pytest.mark.parametrize(
    ("standings", "passed"),
    [
        (["some"], ["off"]),
        (["agreed", "split"], ["off", "any"]),
        (["agreed"] * 3 + ["split"], ["off", "any", "most"]),
        (["agreed"] * 9 + ["confident_split"], ["off", "any", "most"]),
        (["agreed"] * 4 + ["split", "some"], ["off", "any", "most", "strong"]),
    ],
)
def test_each_gate_keeps_its_threshold(standings, passed):
    assert [
        g for g in ("off", "any", "most", "strong") if divergence.passes(g, standings)
    ] == passed


@pytest.mark.parametrize(
    ("kept", "folded", "confidence"),
    [
        ("**Confidence:** Moderate, because the load is unknown.", "", None),
        ("**Confidence:** high\nABSTAIN: perhaps", "", None),
        ("CONFIDENCE: 80, as the figures are old", "\nUNKNOWNS: none\nABSTAIN: no", 0.8),
        ("Confidence: 95%", "\n\nCONFIDENCE: 70\nABSTAIN: no", 0.7),
        ("**Unknowns:**\n- the load\n- the team", "", None),
        ('```json\n{"confidence": 0.2}\n```', "", None),
        ('{"label": "spam", "confidence": 0.2}', "", None),
    ],
)
def test_only_what_was_read_whole_is_folded_away(kept, folded, confidence):
    reply = f"Use SQLite.\n\n{kept}{folded}"
    assert without_envelope(reply) == f"Use SQLite.\n\n{kept}"
    assert read_envelope(reply).confidence == confidence
