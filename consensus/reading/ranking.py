"""Finds the ranking in a review. The order of mention and stray capitals never rank."""

import json
import re
from collections.abc import Sequence
from itertools import islice, product
from string import ascii_uppercase
from typing import Literal

from consensus.base.schema import Data
from consensus.reading.lines import own_lines, plain

_HEADER = re.compile(
    r"[#*_ ]{0,8}(?:(?:my|the|final|overall|revised|corrected|here is) ){0,3}rankings?(?: is)?"
    r"(?P<order> ?\(?(?:from )?\w{4,5} (?:to \w{4,5}|first)\)?)?[*_]? ?(?::|$)(?P<rest>.*)",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    r"(?:[-*|] ?)?(?:rank |#|\()?(\d{1,2})(?:st|nd|rd|th)?(?: place)? ?[.):|\u2013\u2014=-]? ?",
    re.IGNORECASE,
)
# A bare capital is a label only when no word follows it: "A strong answer" names nothing.
_LABEL = re.compile(
    r"""[*_\["']?(?:(?i:(?:response|answer) ?([a-z]{1,2}))\b"""
    r"""|([A-Z]{1,2})(?=$|[,;:)\]*_"=>/]|\.(?!\w)| [^\w\s]| and\b))[*_\]"']?"""
)
_TIE = re.compile(r" ?(?:=|/|&|,? and|,) ?")
_JSON = re.compile(r'"(?:final_)?ranking" ?: ?(\[[^\[\]]*\])', re.IGNORECASE)

Tiers = list[list[str]]


class Ranking(Data):
    kind: Literal["ranking"] = "ranking"
    tiers: Tiers  # labels, best first; those in one tier are tied


def labels(count: int) -> list[str]:
    """A to Z, then AA, AB and so on."""
    names = ("".join(letters) for n in (1, 2) for letters in product(ascii_uppercase, repeat=n))
    return list(islice(names, count))


def read_ranking(reply: str, count: int) -> Ranking | None:
    """`count` is how many answers the reviewer was shown."""
    lines = [line for line in map(plain, own_lines(reply)) if line]
    if header := _last_header(lines):
        index, found = header
        if re.match(r"\W*(?:from )?wors?t", found["order"] or "", re.IGNORECASE):
            return None
        inline = found["rest"].strip(" *_")
        tiers = _inline(inline) or _listed([inline, *lines[index + 1 :]])
    else:
        tiers = _from_json(" ".join(lines))
    ranked = [label for tier in tiers for label in tier]
    sound = len(ranked) == len(set(ranked)) >= 2 and set(ranked) <= set(labels(count))
    return Ranking(tiers=tiers) if sound else None


def critique_in(reply: str) -> str:
    """A review without its ranking."""
    lines = reply.splitlines()
    header = _last_header([plain(line) for line in lines])
    return "\n".join(lines[: header[0] if header else None]).strip()


def _last_header(lines: Sequence[str]) -> tuple[int, re.Match[str]] | None:
    found = ((index, _HEADER.fullmatch(lines[index])) for index in reversed(range(len(lines))))
    return next(((index, match) for index, match in found if match), None)


def _tier(item: str) -> tuple[list[str], str]:
    """The labels that open an item, and what follows them."""
    tier, position = [], 0
    while label := _LABEL.match(item, position):
        tier.append((label[1] or label[2]).upper())
        rest = item[label.end() : label.end() + 200]
        joint = _TIE.match(rest)
        following = joint and _LABEL.match(rest, joint.end())
        # "Response B, Response A being wrong" is a remark, and not a tie.
        if not (joint and following) or re.match(r" (?!and |tied?\b)\w", rest[following.end() :]):
            return tier, rest
        position = label.end() + joint.end()
    return tier, ""


def _inline(text: str) -> Tiers:
    if len(numbered := re.split(r"(?<=[ ,;])(?=\d{1,2}[.)] )", text)) > 1:
        return _listed([item.rstrip(" ,;") for item in numbered])
    parts = [_tier(part.strip()) for part in re.split(r"->|[>\u2192,;]", text.strip("[]."))]
    whole = len(parts) > 1 and all(tier and not rest for tier, rest in parts)
    return [tier for tier, _ in parts] if whole else []


def _listed(lines: Sequence[str]) -> Tiers:
    numbered = [(int(n[1]), line[n.end() :]) for line in lines if (n := _NUMBER.match(line))]
    if not numbered:
        return _unnumbered([line for line in lines if line])
    tiers: Tiers = []
    last = 0
    for number, item in numbered:
        if number < last:
            break  # another list has begun
        tier = _tier(item)[0]
        if not tier or number > max(last, sum(map(len, tiers))) + 1:
            return []
        if tiers and number == last:
            tiers[-1] += tier
        else:
            tiers.append(tier)
        last = number
    # Markdown lets every item be "1.", which can't be told from a tie of them all.
    return [] if len(tiers) == 1 < len(numbered) else tiers


def _unnumbered(lines: Sequence[str]) -> Tiers:
    if lines and (tiers := _inline(lines[0])):
        return tiers
    tiers = []
    for line in lines:
        tier, rest = _tier(line.lstrip("-*\u2022 "))
        if not tier or re.match(r" \w", rest):
            break  # prose
        tiers.append(tier)
    return tiers


def _from_json(text: str) -> Tiers:
    try:
        items = json.loads(_JSON.findall(text)[-1])
    except IndexError, ValueError, RecursionError:
        return []
    tiers = [_tier(str(item).strip())[0] for item in items]
    return tiers if all(tiers) else []
