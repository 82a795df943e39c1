import pytest

from tests.scripts import REPORT, calls_at, deliberating

OPENING = REPORT.partition("1. Fewer")[0]
GERMAN = {
    "Common ground": "Gemeinsamkeiten",
    "Disputes": "Streitpunkte",
    "Top three objections": "Die drei wichtigsten Einwände",
    "Evidence that would alter the assessment": "Belege",
    "Kill criteria": "Abbruchkriterien",
}


@pytest.fixture
def board(user, fake):
    def hold(first, second=None):
        fake.script = deliberating(report=lambda s: second if "first draft" in s.prompt else first)
        return user.ask("Fresh dog food.", council="board-fast")

    return hold


@pytest.mark.parametrize(
    ("criteria", "last"),
    [
        ("**1. Sales**\n\nUnder 200 by May.\n\n**2. Churn**\n\nOver 9%.", "Churn Over 9%."),
        ("1. Under 200 sold.\n2. Churn\n\nOver 9% by May.", "Churn Over 9% by May."),
        ("1. Under 200 sold.\n\nAsk sales.\n\n2. Churn of 9%.\n\nAsk us.", "Churn of 9%. Ask us."),
        ("1. Under 200 sold.\n2. Churn in month 3\n\nOver 9%.", "Churn in month 3 Over 9%."),
        ("### Sales\n\nUnder 200.\n\n### Churn\n\nOver 9%.", "Churn Over 9%."),
        ("1. Under 200 sold.\nDecision: stop.\n2. Churn of 9%.", "Churn of 9%."),
    ],
)
def test_the_last_criterion_keeps_what_is_written_under_it(board, fake, criteria, last):
    record = board(OPENING + criteria)
    assert (record["synthesis"], record["kill_criteria"][1:]) == (OPENING + criteria, [last])
    assert len(calls_at(fake, "report")) == 1


@pytest.mark.parametrize("translated", [["Disputes"], list(GERMAN)])
def test_a_report_with_translated_headings_is_read_and_keeps_them(board, fake, translated):
    report = REPORT
    for heading in translated:
        report = report.replace(heading, GERMAN[heading])
    record = board(report)
    assert (record["synthesis"], len(record["kill_criteria"])) == (report, 2)
    assert len(calls_at(fake, "report")) == 1


def test_a_draft_that_twice_lacks_a_part_is_shown_with_its_flaw(board):
    draft = REPORT.partition("\n\n## Kill")[0]
    record = board(draft, draft)
    assert record["synthesis"] == draft and "it lacks “Kill criteria”" in record["sentence"]


def test_a_whole_first_draft_is_not_replaced_by_a_part_of_one(board):
    record = board(f"{REPORT}\n\nGood luck in 2027!", REPORT.partition("\n\n## Kill")[0])
    assert record["synthesis"] == REPORT
