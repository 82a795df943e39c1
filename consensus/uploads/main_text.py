"""A fetched page's main text. Only what the page itself marks as aside from that is dropped."""

from consensus.base.text import decode
from consensus.uploads import html
from consensus.uploads.archive import Node
from consensus.uploads.reading import Reading

_MAIN = "//main | //*[@role='main']"
_AROUND = (
    "//nav | //*[@role='navigation' or @role='banner' or @role='contentinfo' or @role='search']"
    " | (//header | //footer | //aside)[not(ancestor::main or ancestor::article"
    " or ancestor::section or ancestor::blockquote or ancestor::*[@role='main'] or .//h1)]"
)
_BESIDE = "ancestor-or-self::*/preceding-sibling::* | ancestor-or-self::*/following-sibling::*"
_WORTH_TELLING = 0.25


def read(name: str, data: bytes) -> Reading:
    notes = []

    def prune(root: Node) -> None:
        before = _letters(root)
        dropped = root.xpath(_AROUND)
        if len(mains := root.xpath(_MAIN)) == 1 and _letters(mains[0]):
            dropped += mains[0].xpath(_BESIDE)
        for node in dropped:
            node.clear(keep_tail=True)
            node.tag = "div"
        if before and (share := 1 - _letters(root) / before) >= _WORTH_TELLING:
            notes.append(
                f"Only its main text is sent. {share:.0%} of the page, such as menus, is left out."
            )

    reading = html.convert(name, [decode(data, name)], prune=prune)
    return Reading(reading.text, [*notes, *reading.notes])


def _letters(node: Node) -> int:
    return len("".join(node.text_content().split()))
