import pytest

from consensus.reading.passages import Source
from consensus.reading.quotes import check_quotes

DOCUMENT = Source(
    ["The ten-\nant’s deposit shall be 1.5 months of rent, or £400.\nNo pets are allowed here."]
)


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("the tenant's deposit shall be", True),
        ("The tenant’s **deposit** … 1.5 months of rent.", True),
        ("deposit shall be 15 months", False),
        ("1.5 months of rent, or £40", False),
        ("months of rent ... the tenant's deposit", False),
        ("5 months of rent", False),
        ("Dogs are allowed here", False),
    ],
)
def test_a_quote_is_found_only_if_the_document_says_it(quote, found):
    quotes = check_quotes(f"It says “{quote}”.", DOCUMENT, Source([]))
    assert [(q.text, q.found) for q in quotes] == [(quote, found)]


def test_terms_and_the_questions_own_words_are_not_checked():
    reply = 'The "deposit" is asked about in "is this lease fair to me".'
    assert check_quotes(reply, DOCUMENT, Source(["Is this lease fair to me?"])) == []


def test_a_passage_is_not_found_in_the_middle_of_a_word():
    source = Source(["The drug is unsafe for child-\nren. 東京は日本の首都です"])
    assert not source.holds("safe for children") and source.holds("unsafe for children")
    assert source.holds("日本の首都")


MINUTES = Source(
    [
        "The board did approve the plan. The bridge is not safe for lorries. It can't be "
        'widened. The 12" pipe by the 6" valve was at −5 degrees, and 10² cars passed. '
        "He shall pay the fee, in full and by cheque, to the clerk. "
        "The paint is non-toxic to fish. The well is deep. The water is clean. "
        "Der Turm ist nicht sicher."
    ]
)


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("The board did [not] approve the plan", False),
        ("The board [rejected] the plan", False),
        ("[The mayor] did approve the plan", False),
        ("The bridge is ... safe for lorries", False),
        ("The bridge is […] safe", False),
        ("is ... safe", False),
        ("is safe", False),
        ("Der Turm ist … sicher", False),
        ("The well is … clean", False),
        ("safe for lorries. It can", False),
        ("It … be widened", False),
        ("toxic to fish", False),
        ("was at 5 degrees", False),
        ("5 degrees", False),
        ("102 cars passed", False),
        ("not safe", True),
        ("was at -5 degrees", True),
        ("[t]he bridge is [not] safe [sic]", True),
        ("[The tenant] shall pay the fee … to the clerk", True),
        ("The board did approve the plan. … The well is deep.", True),
        ('The 12" pipe by the 6" valve was', True),
    ],
)
def test_a_quote_that_changes_the_sense_is_not_found(quote, found):
    quotes = check_quotes(f'It says "{quote}", and "this" too.', MINUTES, Source([]))
    assert [(q.text, q.found) for q in quotes] == [(quote, found)]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("It's said that 'it can't be widened' and ‘the plan failed’.", [True, False]),
        ("The board's plan and the members' votes aren't quoted.", []),
        ('A 12" pipe is wider than a 6" one, and "the well is deep".', [True]),
        ('> "The well is deep." (page 3)', [True]),
        ("Dort steht »Der Turm ist sicher«.", [False]),
        ('A critic might say "nobody will ever pay for this".', []),
        ('The objection that "lorries are rare there" is weak.', []),
    ],
)
def test_what_counts_as_a_quote(reply, expected):
    assert [quote.found for quote in check_quotes(reply, MINUTES, Source([]))] == expected
