import pytest

from consensus.reading.quotes import Source, check_quotes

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
