"""A model's Markdown reaches the screen with no word or sign lost."""

import pytest
from playwright.sync_api import expect

from tests.browser.support import axe_findings
from tests.fake import Reply
from tests.support import GROK, HAIKU, LUNA

PRICES = """\
| Plan | Monthly | Yearly | Seats | Support | Notes |
|---|--:|--:|---|---|---|
| Starter | $149.00 | 1 299,00 € | Unlimited | Email<br>Chat | Billed ahead, and refunded in full within thirty days |
| Enterprise | $1,499.00 | $14,990.00 | Unlimited | `<br>` | $|x|$ |
| Free | $0 | $0 | 1 | None | One | too many |
"""  # noqa: E501
# The number of lines that each word of a table is spread over.
LINES_OF_WORDS = """table => {
  const walker = document.createTreeWalker(table, NodeFilter.SHOW_TEXT), lines = [];
  while (walker.nextNode())
    for (const word of walker.currentNode.data.matchAll(/1 299,00 €|\\S+/g)) {
      const range = new Range();
      range.setStart(walker.currentNode, word.index);
      range.setEnd(walker.currentNode, word.index + word[0].length);
      lines.push(range.getClientRects().length);
    }
  return lines;
}"""
AS_WRITTEN = [
    "It is $4,800. Cost in ($) is shown.",
    "Cheap ($$), dear ($$$) or neither ($$).",
    "$$ is mid-range.",
    "Prices run from $$ to $$ here, or $-$$ there.",
    "Look in $HOME/$USER, $PATH:$HOME, ${A}/${B} or $foo$bar.",
    "Pay $5-$10, $5/$6, US$7 or CA$8.",
    "It was 5$ and then 6$, or 7 $ and 8 $.",
    "It costs $5 here and 6$ there.",
    "We paid $$ for a room of 20 m^2 and they paid $$ too.",
    "Income ($) and cost ($).",
    "Use $1 and $@ and $? or $$ in a shell.",
    "价格$5。折扣后四$。",
    "2*3*4 = 24, and 2**10 + 3**5 too.",
    "Write <br> for a break.",
    "[1]: https://example.org/source",
]
FORMULAS = {
    "So $$E = mc^2$$ holds.": "So [E = mc^2] holds.",
    "$$E = mc^2$$.": "[E = mc^2].",
    "$$a+b$$ is the sum, and $$c$$ is not.": "[a+b] is the sum, and [c] is not.",
    "Then \\[ x = 1 \\], and \\(y\\), as in \\[1\\].": "Then [x = 1], and [y], as in [1].",
    "The $n$th of $[0, 1)$ costs $5 ($\\pi$).": "The [n]th of [[0, 1)] costs $5 ([\\pi]).",
    "Both $F = ma$ and $ x^2 $ hold.": "Both [F = ma] and [x^2] hold.",
    "设$x_1$为零": "设[x_1]为零",
    "Sum:\n$$\na\n=\n- b\n$$. Done.": "Sum: [a = - b] . Done.",
    "- One\n  \\[\n  a^2\n  \\]\n- Two": "One [a^2] Two",
    "> $$\n> 5% \\times 2\n> $$": "[5\\% \\times 2]",
    "Bad $\\nosuch{x}$ stays.": "Bad $\\nosuch{x}$ stays.",
}
# Each part's words, with a formula's source in brackets.
WORDS_OF_PARTS = """prose => {
  const copy = prose.cloneNode(true);
  for (const math of copy.querySelectorAll("math"))
    math.replaceWith(`[${math.querySelector("annotation").textContent.trim()}]`);
  for (const block of copy.querySelectorAll("div, p")) block.append(" "), block.before(" ");
  return copy.textContent.split("NEXT").map((part) => part.replace(/\\s+/g, " ").trim());
}"""


@pytest.fixture
def show(page, user, fake):
    def answer(text, seats=(HAIKU,)):
        fake.script = lambda seen: Reply(text)
        page.goto(f"/runs/{user.ask(mode='parallel', seats=seats)['id']}")
        return page.locator("model-text .prose").first

    return answer


def test_a_table_of_prices_breaks_no_word_and_loses_no_cell_on_any_screen(page, show):
    prose = show(PRICES, [HAIKU, LUNA, GROK])
    expect(prose.locator("td math")).to_have_count(1)
    for width in (1440, 360):
        page.set_viewport_size({"width": width, "height": 900})
        assert max(prose.locator("table").evaluate(LINES_OF_WORDS)) == 1
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    cells = prose.locator("td").all_inner_texts()
    assert (cells[4], cells[10], cells[-1]) == ("Email\nChat", "<br>", "One | too many")
    prose.get_by_text("too many").scroll_into_view_if_needed()
    expect(prose.get_by_text("too many")).to_be_in_viewport(ratio=0.9)
    assert axe_findings(page) == []


def test_only_formulas_are_set_as_maths_and_the_words_around_them_stay(show):
    prose = show("\n\nNEXT\n\n".join([*AS_WRITTEN, *FORMULAS]))
    prose.locator("math").first.wait_for()
    assert prose.evaluate(WORDS_OF_PARTS) == [*AS_WRITTEN, *FORMULAS.values()]


def test_number_sets_keep_their_letters_and_a_boxed_answer_its_box(show):
    prose = show("$\\mathbb{R} \\mathbb{E} \\mathcal{L} \\mathbf{v}$ and $\\boxed{42}$")
    expect(prose.locator("mi")).to_have_text(["\u211d", "\U0001d53c", "\u2112", "v"])
    expect(prose.locator("mi").last).to_have_css("font-weight", "700")
    expect(prose.locator("menclose")).to_have_css("border-top-style", "solid")


def test_bold_needs_no_spaces_around_it(show):
    bold = ["注意\uff1a", "「安い」", "50%", "가격(원)", "Note:"]
    prose = show("**{}**価格は**{}**です。**{}**引き **{}**은 **{}**this".format(*bold))
    expect(prose.locator("strong")).to_have_text(bold)
