"""Every span is exactly its sentence, and no word is dropped."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from consensus.checks.mending import mended
from consensus.reading.sentences import sentences_in

SENTENCES = [
    "🎉🎉 We opened in 2019.",
    "We have 40 shops.",
    "Dr. Lee paid $3.50 at 5 p.m. on Jan. 4, e.g. for tea.",
    "The U.S. Senate met J. K. Rowling in St. Louis.",
    "It is **very** old, and **dear.**",
    "“Is it so?” she asked.",
    "He said, “It rose 1.5%.”",
    "They saw example.org/a.b (in Fig. 3).[2]",
    "Why not?",
    "桥长三公里。",
    "它建于1998年！",
    "هل الجسر طويل؟",
    "بني الجسر عام ١٩٩٨.",
    "A family 👨‍👩‍👧 of 𝟛 lives at No. 5 there.",
]
GAPS = [" ", "  ", "\n", "\r\n", "\r\n\r\n", "\n\n# ", "\n- ", "\r\n  * ", "\n\n> ", "\n\n---\n\n"]


def split(text):
    return [text[start:end] for start, end in sentences_in(text)]


@given(st.lists(st.tuples(st.sampled_from(GAPS), st.sampled_from(SENTENCES)), max_size=12))
def test_each_span_is_exactly_its_sentence(parts):
    text, spans = "", []
    for gap, sentence in parts:
        text += gap + sentence
        spans.append((len(text) - len(sentence), len(text)))
    assert sentences_in(text) == spans


@given(
    st.lists(st.sampled_from([*'aB1雨.!。 \n\r#>-|"*[]', "```", "Dr. "]), max_size=60).map("".join)
    | st.text()
)
def test_every_letter_and_digit_is_in_exactly_one(text):
    spans = sentences_in(text)
    covered = [place for start, end in spans for place in range(start, end)]
    assert covered == sorted(set(covered))
    assert {place for place, sign in enumerate(text) if sign.isalnum()} <= set(covered)


@pytest.mark.parametrize(
    "expected",
    [
        "# |Sales doubled in May|\n\n- |14 new shops|\n\n|桥长三公里。||它建于1998年。|",
        "|A title|\n|The line of a paragraph that was hard-wrapped for print in\nLondon ends.|",
        "|They were:|\n|1. Ann Lee|\n|2.Bo Chan (1990)|",
        "|It is made in the U.S.| |It sells well.|",
        "|we opened in 2019.| |we have 40 shops.|",
        "|Wait... what is it?|",
        "|```\nx = 1. Y = 2.\n\nz\n```|\n|After.|",
    ],
)
def test_what_people_write_is_split_as_they_mean_it(expected):
    pieces = expected.split("|")
    assert split("".join(pieces)) == pieces[1::2]


def test_one_that_runs_on_is_cut_between_words():
    pieces = split("word " * 1000)
    assert (max(map(len, pieces)) <= 1000, " ".join(pieces)) == (True, "word " * 999 + "word")


@pytest.mark.parametrize(
    ("sentence", "claim", "correction", "expected"),
    [
        (
            "It opened in 1899, and is iron.",
            "The tower opened in 1899.",
            "The tower opened in 1889.",
            "It opened in 1889, and is iron.",
        ),
        (
            "It is safe, we feel.",
            "The lift is safe.",
            "The lift is not safe.",
            "It is not safe, we feel.",
        ),
        ("5 shops and 5 vans", "We have 5 vans.", "We have 2 vans.", "5 shops and 2 vans"),
        ("它建于1998年。", "桥建于1998年。", "桥建于1989年。", "它建于1989年。"),
        ("It cost $1.5m.", "It cost $1.5m.", "It cost $15m.", "It cost $15m."),
        ("He built it, and left.", "Roe built the mill.", "Poe built the mill.", None),
    ],
)
def test_a_correction_changes_only_its_own_words(sentence, claim, correction, expected):
    assert mended(sentence, claim, correction, alone=False) == expected
