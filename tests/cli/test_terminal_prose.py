"""A model's Markdown reaches the terminal with no word or sign lost."""

import pytest

from tests.fake import Reply
from tests.support import GROK, HAIKU, LUNA, MISTRAL

ANSWER = r"""
| Plan | Monthly | Yearly | Seats | Support | Notes |
|---|--:|--:|---|---|---|
| Enterprise | $1,499.00 | $14,990.00 | Unlimited | Email<br>Chat | Refundable | thereafter |

So \(x_1\) is 2*3*4, and **bold** is bold.

[1]: https://example.org/a
"""
WORDS = r"Enterprise $1,499.00 $14,990.00 Unlimited thereafter \(x_1\) 2*3*4 https://example.org/a"


@pytest.mark.parametrize("seats", [[HAIKU], [HAIKU, LUNA, GROK, MISTRAL]])
def test_prices_and_formulas_are_whole_in_wide_and_narrow_cards(user, fake, command, seats):
    fake.script = lambda seen: Reply(ANSWER)
    shown = command("show", user.ask(mode="parallel", seats=seats)["id"]).stdout
    assert [word for word in WORDS.split() if shown.count(word) != len(seats)] == []
    assert "<br>" not in shown and "**" not in shown
