"""Separates thinking that a model writes inline, in its chat template's markup, from its answer.

Every template puts thinking first. So a tag is markup only before the answer has begun, and
after that it is something that the answer mentions.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from llm_providers.contract import Text, Thinking

# What opens thinking, and what closes it.
_BLOCKS = {
    "<think>": "</think>",  # DeepSeek, Qwen, GLM, Nemotron, Phi and most others
    "<thinking>": "</thinking>",
    "<reasoning>": "</reasoning>",
    "<thought>": "</thought>",  # EXAONE Deep
    "<seed:think>": "</seed:think>",  # Seed-OSS
    "<mm:think>": "</mm:think>",  # MiniMax M3
    "<longcat_think>": "</longcat_think>",
    "[THINK]": "[/THINK]",  # Magistral and Ministral
    "\u25c1think\u25b7": "\u25c1/think\u25b7",  # Kimi
    "<|open|>think<|sep|>": "<|close|>think<|sep|>",  # Kimi K3
    "<|channel|>analysis<|message|>": "<|end|>",  # gpt-oss
    "<|channel|>commentary<|message|>": "<|end|>",
    "analysis": "assistantfinal",  # gpt-oss, from a server that drops special tokens
    "<|channel>thought": "<channel|>",  # Gemma 4
    "<|START_THINKING|>": "<|END_THINKING|>",  # Command
    "<|inner_prefix|>": "<|inner_suffix|>",  # Apertus
    "<|think|>": "<|end|>",  # Solar Open
    "<|begin_of_thought|>": "<|end_of_thought|>",  # OpenThinker
    "Here is my thought process:": "Here is my response:",  # Granite 3.2
    "Here's my thought process:": "Here's my response:",
    "Here are my reasoning steps:": "[BEGIN FINAL RESPONSE]",  # Apriel
}
# What may stand before the answer, and what may then follow it.
_WRAPPERS = {
    "<|start|>assistant": "<|end|>",
    "<|begin|>assistant": "<|end|>",
    "<|content|>": "<|end|>",
    "<|channel|>final<|message|>": "<|return|>",
    "<|channel|>final <|constrain|>json<|message|>": "<|return|>",
    "<|START_RESPONSE|>": "<|END_RESPONSE|>",
    "<|START_TEXT|>": "<|END_TEXT|>",
    "<|begin_of_solution|>": "<|end_of_solution|>",
    "<|open|>response<|sep|>": "<|close|>response<|sep|>",
}
# Hunyuan, Granite 3.3 and ERNIE. With no thinking before them, these are the answer's own XML.
_AFTER_THINKING = {"<answer>": "</answer>", "<response>": "</response>"}
_FIRST_SIGNS = tuple({tag[0] if tag[0] in "<[" else tag for tag in (*_BLOCKS, *_WRAPPERS)})
_LAST_TOKENS = ("<|end|>", "<|close|>message<|sep|>", "[END FINAL RESPONSE]")
# Some templates open the block in the prompt, so that a reply holds only its closing half.
_OPENED_BY_THE_PROMPT = {
    closer: opener
    for opener, closer in _BLOCKS.items()
    if closer not in ("</thinking>", "</reasoning>", "<|end|>") and closer[0] in "<[\u25c1"
}
_LONE_CLOSER = re.compile("|".join(map(re.escape, _OPENED_BY_THE_PROMPT)))
_IN_A_SENTENCE = re.compile(r" [a-z]|[),.;:]")
_WORD_START = re.compile(r"\S|\Z")
_LONGEST_ENDING = 100
_MOST_MENTIONS = 20


class ThinkTags:
    """Splits a stream, holding back only what might be the start of a tag."""

    def __init__(self) -> None:
        self._held = ""
        self._closer: str | None = None
        self._answering = False
        self._wrappers = _WRAPPERS
        self._endings: set[str] = set()

    @property
    def is_past_all_markup(self) -> bool:
        return self._answering and not self._endings

    def feed(self, text: str, *, last: bool = False) -> Iterator[Text | Thinking]:
        text, self._held, position = self._held + text, "", 0
        while not self._answering:
            if self._closer is None:
                position = next(_WORD_START.finditer(text, position)).start()
                opening = text[position : position + _LONGEST_ENDING]
                if not last and _may_grow_into(opening, [*_BLOCKS, *self._wrappers]):
                    self._held = opening
                    return
                position += self._open(opening)
            elif closed := _unquoted(self._closer).search(text, position):
                yield Thinking(text[position : closed.start()])
                self._closer, position = None, closed.end()
            else:
                awaited = [self._closer, f"`{self._closer}`"]
                cut = len(text) if last else _start_of_a_tag(text, position, awaited)
                self._held = text[cut:]
                if cut > position:
                    yield Thinking(text[position:cut])
                return
        yield from self._answer(text[position:], last=last)

    def _open(self, text: str) -> int:
        """Takes the markup that `text` begins with, and returns its length."""
        if not text.startswith(_FIRST_SIGNS):
            self._answering = True
            return 0
        for opener, closer in _BLOCKS.items():
            if _begins(text, opener):
                self._closer = closer
                self._wrappers = _WRAPPERS | _AFTER_THINKING
                self._endings.update(_LAST_TOKENS)
                return len(opener)
        for opener, closer in self._wrappers.items():
            if _begins(text, opener):
                self._endings.add(closer)
                return len(opener)
        self._answering = True
        return 0

    def _answer(self, text: str, *, last: bool) -> Iterator[Text]:
        cut = len(text) if last else _start_of_a_tag(text, 0, self._endings)
        floor = cut - _LONGEST_ENDING
        while cut > floor and (kept := text[:cut].rstrip()).endswith(tuple(self._endings)):
            cut = min(len(kept.removesuffix(ending)) for ending in self._endings)
        self._held = text[cut:]
        if cut > 0:
            yield Text(text[:cut])


def split_thinking(whole: str) -> tuple[str, str]:
    """A finished reply as (answer, thinking). It settles what a stream can't know in advance."""
    opening = whole.lstrip()
    openers = _BLOCKS if opening.startswith(_FIRST_SIGNS) else ()
    opener = next((opener for opener in openers if _begins(opening, opener)), None)
    if opener is None:
        if not ((missing := _missing_opener(whole)) or openers):
            return opening, ""
        whole = missing + whole
    elif _is_part_of_the_answer(opening, opener):
        return whole, ""
    pieces = list(ThinkTags().feed(whole, last=True))
    answer = "".join(piece.text for piece in pieces if isinstance(piece, Text))
    return answer, "".join(piece.text for piece in pieces if isinstance(piece, Thinking))


def _is_part_of_the_answer(reply: str, opener: str) -> bool:
    """As in "<think> is a tag", or an answer that happens to begin with a template's words."""
    start = reply.lower().find(_BLOCKS[opener].lower())
    if opener[0].isalpha():
        return start < 0
    in_a_sentence = bool(_IN_A_SENTENCE.match(reply, len(opener)))
    return in_a_sentence and (start < 0 or _is_mentioned(reply, start, _BLOCKS[opener]))


def _missing_opener(reply: str) -> str:
    for found in islice(_LONE_CLOSER.finditer(reply), _MOST_MENTIONS):
        opener = _OPENED_BY_THE_PROMPT[found[0]]
        before = reply[: found.start()]
        in_code = before.count("```") % 2 and "```" in reply[found.end() :]
        if not (in_code or opener in before or _is_mentioned(reply, found.start(), found[0])):
            return opener
    return ""


def _is_mentioned(reply: str, start: int, tag: str) -> bool:
    """Thinking ends with a line or a sentence, and the answer begins a new one."""
    before = reply[max(0, start - 2) : start]
    follows_a_word = re.search(r"[^.!?\s] \Z|[`(]\Z|(?<!\S)['\"\u201c]\Z", before)
    return bool(follows_a_word or _IN_A_SENTENCE.match(reply, start + len(tag)))


def _unquoted(tag: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!`){re.escape(tag)}|{re.escape(tag)}(?=[^`])", re.IGNORECASE)


def _begins(text: str, markup: str) -> bool:
    """Tags may be in either case, and words may not."""
    start = text[: len(markup)]
    return start == markup or (not markup[0].isalpha() and start.lower() == markup.lower())


def _may_grow_into(text: str, tags: Iterable[str]) -> bool:
    start = text.lower()
    return any(tag.lower().startswith(start) for tag in tags if len(start) < len(tag))


def _start_of_a_tag(text: str, position: int, tags: Collection[str]) -> int:
    """Where the end of `text` may be a tag that has not all arrived."""
    earliest = max(position, len(text) - max(map(len, tags), default=0))
    starts = range(earliest, len(text))
    return next((start for start in starts if _may_grow_into(text[start:], tags)), len(text))
