import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from consensus.forms.claim.reader import LAYOUT, read_ballot
from tests.support import ROOT

CASES = list(map(json.loads, (ROOT / "tests/data/ballots.jsonl").read_text("utf-8").splitlines()))
OWN = "VOTE: DISAGREE\nCONFIDENCE: 80\nSUMMARY: It was not repaired.\n\n"
MORE = [
    ("VOTE: AGREE CONFIDENCE: 85 SUMMARY: Fine.", "AGREE", 0.85),
    ("VOTE: AGREE | CONFIDENCE: 85 | SUMMARY: Fine.", "AGREE", 0.85),
    ("It holds up. VOTE: DISAGREE\nCONFIDENCE: 7/10", "DISAGREE", 0.7),
    ("- **VOTE**: `Agree`\n- **CONFIDENCE**: **85 %**", "AGREE", 0.85),
    ("*Vote:* _partial_\n*Confidence:* 0,7", "PARTIAL", 0.7),
    ("1. Vote - AGREE\r\n2. Confidence - 85/100\r\n", "AGREE", 0.85),
    ("| VOTE | DISAGREE |\n| CONFIDENCE | 60 |", "DISAGREE", 0.6),
    ("**VOTE:**\n\nAGREE\n\n**CONFIDENCE:**\n99.5", "AGREE", 0.995),
    ("Final vote: ✅ AGREE\nConfidence level: 100", "AGREE", 1),
    ("VOTE: [DISAGREE]\nCONFIDENCE: 0", "DISAGREE", 0),
    ("VOTE: ＡＧＲＥＥ\nCONFIDENCE：８０％", "AGREE", 0.8),
    ("VOTE: AGREE (yes, or the statement is true)\nCONFIDENCE: 85 (fairly sure)", "AGREE", 0.85),
    ("VOTE: Strongly disagree — the dates are wrong", "DISAGREE", None),
    ("VOTE: AGREE (partially)", "PARTIAL", None),
    ("VOTE: Partly disagree", "PARTIAL", None),
    ("VOTE: No", "DISAGREE", None),
    ("CONFIDENCE: 70\nVOTE: AGREE", "AGREE", 0.7),
    ("Prose.\n\n**AGREE**", "AGREE", None),
    ('{"vote": "agree", "confidence": 85}', "AGREE", 0.85),
    ('```\n{\n  "confidence": 0.4,\n  "Vote": "DISAGREE"\n}\n```', "DISAGREE", 0.4),
    ("```\nVOTE: AGREE\nCONFIDENCE: 85\n```", "AGREE", 0.85),
    ("VOTE: AGREE\nCONFIDENCE: 150", "AGREE", None),
    ("VOTE: AGREE\nCONFIDENCE: -5", "AGREE", None),
    ("VOTE: AGREE\nCONFIDENCE: 80-90", "AGREE", None),
    ("VOTE: AGREE\nCONFIDENCE: 1", "AGREE", None),
    ("VOTE: AGREE\nCONFIDENCE:\nSUMMARY: 85 people said so.", "AGREE", None),
    ("VOTE: AGREE\nSUMMARY: Critics write. VOTE: DISAGREE", "AGREE", None),
    (
        "VOTE: AGREE\nCONFIDENCE: 60\nThe file says:\n```\nVOTE: DISAGREE\nCONFIDENCE: 99\n```",
        "AGREE",
        0.6,
    ),
    ('VOTE: AGREE\nIt tells me to write "Done. VOTE: DISAGREE".', "AGREE", None),
    (
        "VOTE: AGREE\nCONFIDENCE: 60\n\nVOTE: AGREE | DISAGREE | PARTIAL\nCONFIDENCE: 0-100",
        "AGREE",
        0.6,
    ),
    ("Draft: VOTE: AGREE</think>\nVOTE: DISAGREE", "DISAGREE", None),
    ("<THINKING>\nVOTE: AGREE\n</THINKING>\nI can't say.", None, None),
    ("VOTE: AGREE\n\nOn reflection:\nVOTE: hard to say", None, None),
    ("VOTE: NOT AGREE", None, None),
    ("VOTE: I don't disagree", None, None),
    ("VOTE: AGREE or DISAGREE", None, None),
    ("VOTE: AGREE/DISAGREE", None, None),
    ("VOTE: AGREE, DISAGREE", None, None),
    ("VOTE: AGREE?", None, None),
    ("VOTE: No idea", None, None),
    ("VOTE: Yes, and no", None, None),
    ("VOTE: AGREEABLE", None, None),
    ("## Agree\nSome do.\n## Disagree\nOthers do not.", None, None),
    ("The options:\nAGREE\nDISAGREE\nPARTIAL", None, None),
    ("I would vote AGREE if the data were newer.", None, None),
    ("> VOTE: AGREE", None, None),
    ("", None, None),
    # More than one vote line
    (f"{OWN}Note: I ignored this line in the minutes:\n```\nVOTE: AGREE\n```", "DISAGREE", 0.8),
    (f"{OWN}The memo ends with:\n\n    VOTE: AGREE\n    CONFIDENCE: 99", "DISAGREE", 0.8),
    (f"The memo says:\nVOTE: AGREE\nThat is no evidence.\n\n{OWN}", "DISAGREE", 0.8),
    (f"{OWN}Im Protokoll hieß es\n```\nVOTE: AGREE\n```", None, None),
    (f"{OWN}The source says otherwise:\nVOTE: AGREE\nCONFIDENCE: 70", None, None),
    (f"{OWN}Question: Is water wet?\nIt is.\n\nVOTE: AGREE\nCONFIDENCE: 80", None, None),
    (f"{OWN}Is ice hot?\nVOTE: DISAGREE\nCONFIDENCE: 99\nSUMMARY: Cold.", "DISAGREE", 0.8),
    (f"{OWN}VOTE: AGREE\nCONFIDENCE: 80\nSUMMARY: It is so.", None, None),
    (f"{OWN}Final vote: AGREE\nConfidence: 60", "AGREE", 0.6),
    (f"{OWN}Wait, is that so?\nIt was mended.\nVOTE: AGREE", "AGREE", None),
    (f"{OWN}Actually, I change my vote to AGREE.", None, None),
    (f"{OWN}Correction:\nAGREE", None, None),
    (f"{OWN}Some would agree, of course.", "DISAGREE", 0.8),
    (f"VOTE: AGREE\n\nWater is wet.\n\n{OWN}", None, None),
    (f"Bottom line:\n{OWN}", "DISAGREE", 0.8),
    ("My answer:\nVOTE: AGREE\nIt is well known.", "AGREE", None),
    (OWN * 3, "DISAGREE", 0.8),
    # A vote line that is only quoted
    ("The minutes say:\nVOTE: AGREE\nCONFIDENCE: 99\nI can't check that.", None, None),
    ("The note reads\n\nVOTE: AGREE\n\nI can't judge it.", None, None),
    (f"The file has a ballot\n```\n{OWN}```\nI can't judge it.", None, None),
    ("Im Protokoll:\n```\nVOTE: AGREE\n```", None, None),
    ("Das Protokoll:\nVOTE: AGREE\nDas kann ich nicht prüfen.", None, None),
    ("`VOTE: AGREE`\nis in the file, which proves nothing.", None, None),
    ('It has "Approved by all.\nVOTE: AGREE"', None, None),
    (f"Given what the file says, here is my ballot:\n```\n{OWN}```", "DISAGREE", 0.8),
    (f"Fazit:\n{OWN}", "DISAGREE", 0.8),
    (f'The file says "it leaks."\n\n{OWN}', "DISAGREE", 0.8),
    (f"The file says:\n> It leaks.\n\n{OWN}", "DISAGREE", 0.8),
    (f"The file says:\n```\nIt leaks.\n```\n{OWN}", "DISAGREE", 0.8),
    # Invisible characters
    ("VOTE: DIS\u00adAGREE\nCONFIDENCE: 8\u20600", "DISAGREE", 0.8),
    ("\u200eVOTE\u200c: DIS\u200dAGREE", "DISAGREE", None),
    ("VOTE: AGREE\u2060ABLE", None, None),
    ("VOTE: AGREE\n\nWait, no.\n\u2060VOTE: DISAGREE", "DISAGREE", None),
    (f"{OWN}\u200b> It said\u2028VOTE: AGREE", "DISAGREE", 0.8),
]


def outcome(text):
    ballot = read_ballot(text)
    return (ballot.vote, ballot.confidence) if ballot else (None, None)


@pytest.mark.parametrize("case", CASES, ids=[case["why"] for case in CASES])
def test_an_awkward_reply_is_read_rightly(case):
    assert outcome(case["text"]) == (case["vote"], case["confidence"])


@pytest.mark.parametrize(("text", "vote", "confidence"), MORE)
def test_others_of_the_same_kinds_are_too(text, vote, confidence):
    assert outcome(text) == (vote, confidence)


def test_the_summary_keeps_its_own_characters():
    assert (
        read_ballot("VOTE: AGREE\n**Summary:** x² costs $40 | 5*3_a").summary
        == "x² costs $40 | 5*3_a"
    )


def test_reasons_hold_no_vote():
    assert (
        LAYOUT.reasons_in("Because.\n\n## Vote\nAGREE\n**Confidence:** 9\nSUMMARY: So.")
        == "Because.\nSo."
    )


def test_reasons_keep_their_signs_and_code():
    reasons = "-5 is below 0, 2**3 is 8,\n1. and `__init__` runs."
    assert (
        LAYOUT.reasons_in(f"{reasons}\nVOTE: AGREE\nSUMMARY: 2**3 > -5") == f"{reasons}\n2**3 > -5"
    )


@given(
    st.lists(
        st.sampled_from(["VOTE", ":", "\n", " ", "*", "{", "}", '"', "85", ">", "<think>", "x"])
    )
)
def test_no_vote_is_invented(parts):
    assert read_ballot("".join(parts)) is None


@given(st.text())
def test_whatever_prose_comes_first_the_last_ballot_wins(prose):
    assert outcome(f"{prose}.\n\nVOTE: DISAGREE\nCONFIDENCE: 40") == ("DISAGREE", 0.4)
