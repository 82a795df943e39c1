from fractions import Fraction

import pytest

from consensus.evaluation.grading import is_right
from consensus.grounding.arithmetic import calculate
from consensus.reading.numbers import read_number


@pytest.mark.parametrize(
    ("text", "values"),
    [
        *((text, "9500") for text in (r"\boxed{9{,}500}", r"$9\,500$", "9 500", "9'500", "9.5k")),
        *((text, "-5") for text in ("−5", "–5", "-$5", "-5.0")),
        *((text, "1/2") for text in ("1/2", "½", r"\frac{1}{2}", ".5", "0,5", "0.500")),
        *((text, "1200000") for text in ("1.2 million", "1.200.000", "12,00,000", "1.2 × 10⁶")),
        ("1,200", "1200"),
        ("1.234,5 €", "1234.5"),
        ("3.142", "3.142"),
        ("1.200", "1.2 1200"),
        ("-1½", "-3/2"),
        (r"-\frac{3}{4}", "-3/4"),
        ("2^10", "1024"),
        ("1e-3", "0.001"),
        ("１２", "12"),
        *(
            (text, "")
            for text in ("", "9/11/2001", "1.2.3", "3:30", "5-7", "1/0", "H2O", "9" * 5000)
        ),
    ],
    ids=lambda text: text[:20],
)
def test_a_number_is_read_as_it_was_meant(text, values):
    found = read_number(text)
    assert list(found.values if found else ()) == list(map(Fraction, values.split()))


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        (r"\boxed{9{,}500}", "9500", "500"),
        ("−5", "-5", "5"),
        ("1/2", "0.5", "2"),
        ("36 m^2", "36", "2"),
        (r"36\,\text{m}^{2}", "36", "2"),
        ("about 36 m²", "36", "2"),
        ("9.8 m s^-2", "9.8", "-2"),
        ("44 g of CO2", "44", "2"),
        ("**42** (6 × 7)", "42", "7"),
        ("6 × 7 = 42", "42", "6"),
        ("42 apples in 3 boxes", "42", "3"),
        ("12%", "0.12", "1200"),
        ("12 percent", "12", "1.2"),
        ("0.5", "1/2", "1"),
        ("$1.2 million", "1,200,000", "1.2"),
        ("5 km", "5", "5000"),
        ("\n-7", "−7", "7"),
    ],
)
def test_an_answer_is_graded_by_the_number_that_it_gives(answer, right, wrong):
    assert is_right(f"ANSWER: {answer}", right) and not is_right(f"ANSWER: {answer}", wrong)


@pytest.mark.parametrize("answer", ["12 or 13", "12-13", "12 to 13"])
def test_a_hedged_answer_is_right_for_neither(answer):
    assert not any(is_right(f"ANSWER: {answer}", known) for known in ("12", "13"))


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("250 × 4 = 1.000", "unchecked"),
        ("2 × 1.500 = 3", "unchecked"),
        ("9/8 = 1,125", "unchecked"),
        ("1 km = 1.000 m", "unchecked"),
        ("250 × 5 = 1.000", "contradicted"),
        ("1.000 × 1.000 = 1.000.000", "supported"),
        ("1,5 + 1 = 2,5", "supported"),
        ("1,5 + 1 = 3,5", "contradicted"),
        ("22/7 = 3.143", "supported"),
        (r"250 \times 4 = 1\,000", "supported"),
        ("10⁴ = 10 000", "supported"),
        ("1 m² is 10,000 cm²", "supported"),
    ],
)
def test_the_calculator_does_not_guess_the_decimal_mark(claim, verdict):
    assert calculate(claim).verdict == verdict


@pytest.mark.parametrize("claim", [r"\sqrt{16} + 1 = 5", "8 / ½ = 16", "2^{3+1} = 16"])
def test_notation_that_it_cannot_follow_gets_no_ruling(claim):
    assert calculate(claim) is None
