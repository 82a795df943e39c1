"""Hides what a text says about its own author, before a reviewer reads it.

A name is masked only inside such a statement. "Use Claude" and "Claude Monet" stay as they are.
"""

import re
from collections.abc import Iterable

from llm_providers.routes import ROUTES

_MODEL, _COMPANY, _MEMBER = "[a model]", "[a company]", "[a member]"
_MASKED = re.compile("|".join(map(re.escape, (_MODEL, _COMPANY, _MEMBER))))
_NAMES = (
    "ChatGPT", "GPT", "Claude", "Gemma", "Bard", "Grok", "Llama", "Qwen", "Kimi", "Mixtral",
    "Magistral", "Le Chat", "SmolLM", "Sonnet", "Haiku", "Opus", "Sonar", "Granite", "Command",
    "Phi", "Amazon Nova", "GLM", "Nemotron", "OLMo", "MiniMax", "Copilot", "Google", "DeepMind",
    "Meta", "Microsoft", "Amazon", "Alibaba", "IBM", "NVIDIA", "Zhipu", "Hugging Face", "Ollama",
    "\u901a\u4e49\u5343\u95ee",
)  # fmt: skip
_EDITION = (
    r"(?:[-:][\w.:-]{0,40}[A-Za-z0-9]| ?\d(?:[\w.]{0,10}[A-Za-z0-9])?"
    r"| (?:AI|Cloud|DeepMind|Sonnet|Haiku|Opus|Pro|Flash|Lite|Ultra|Mini|Nano|Turbo|Small|Medium"
    r"|Large|Instruct|A|R\+?|[RVK]\d)(?![A-Za-z]))"
)
_KIND = r"(?:AI|KI|IA|LLM|\w*mod[eè]l+[eo]?|assist[ae]nt[e]?|asistente|chatbot|intelligence)s?\b"
_MADE = (
    r"(?:made|built|created|developed|trained|designed|fine-tuned|powered|provided|released"
    r"|entwickelt\w*|trainiert\w*|créé|développé|entraîné|creado|desarrollado|entrenado"
    r"|criado|desenvolvido|treinado|creato|sviluppato)"
)
_BY = r"(?:by|from|at|von|par|por|pela|da)"
# The other words that a self-description is made of. It ends at the first that isn't one.
_FILLER = (
    r"(?:an?|the|just|actually|also|large|small|language|helpful|virtual|artificial|open|source"
    r"|weights?|multimodal|generative|conversational|reasoning|based|on|of|called|named|known|as"
    r"|version|family|part|one|latest|eine?|großes|une?|um|grand|de|langage|lenguaje|linguagem"
    r"|(?:rival|competitor|successor|sibling) (?:of|to))\b"
)
_I_AM = (
    r"\b(?:I(?: am|['\u2019]m| was| have been|['\u2019]ve been| run on)"
    r"|(?:you(?: are|['\u2019]re) (?:talking|speaking|chatting) (?:to|with))"
    r"|my (?:own |underlying )?(?:name|makers?|creators?|developers?)(?: is| are|,)?"
    r"|(?:hi|hello)[,!.] this is|my training(?= by )"
    r"|my underlying model is|we(?: here)?(?= at )|I(?=, \S+(?: \S+)?,)|(?:I|me|myself)(?= \()"
    r"|(?:ich (?:bin|heiße|wurde)|je (?:suis|m['\u2019]appelle)|soy|me llamo|sou|sono|mi chiamo"
    r"|ik ben|jestem|я(?: \u2014)?|меня зовут)(?= ))(?!\w)"
)
_OPENING = r"(?:^[#*_ ]{0,8}|(?<=[.!?,:;\u2014] )|(?<=\bbut )|(?<=\band ))"
# "As Claude, I …" speaks of itself, and "As Claude is cheaper, I …" does not.
_AS = _OPENING + r"(?:(?:speaking |writing )?as|being|als|en tant que|como)(?!\w)"
_THEN_I = re.compile(
    r"[*)]{0,3}(?:,? (?:I|my|je|j|yo|eu)\b|,? \w+ ich\b|, (?:no |não )?\w+o que\b"
    r"|(?<=, the) (?:\w+ )?answer\b|: "
    r"|, (?:it|here|let|this|that|there)\b[^.,!?\n]{0,40}\b(?:I|me|my)\b)"
)
_AN_AI = re.compile(r"\b(?:AI|KI|IA|LLM|language model)\b")
_MAKES_IT_AN_ADJECTIVE = re.compile(
    r" (?!(?:and|but|so|or|myself|here|too|\w+ing|und|et|y|e)\b)[a-z]"
)
# What a text quotes or shows as code is somebody else's speech.
_NOT_ITS_OWN = re.compile(
    r"^ {0,3}```(?s:.*?)(?:```|\Z)|^ {0,3}>.*|`[^`\n]{1,500}`"
    r'|(?<!\w)"[^"\n]{1,500}"|\u201c[^\u201c\u201d\n]{1,500}\u201d',
    re.MULTILINE,
)


class Mask:
    def __init__(self, models: Iterable[str], titles: Iterable[str] = ()) -> None:
        ids = {part for model in models for part in (model, model.partition(":")[2])}
        ids |= {name.rpartition("/")[2] for name in ids}
        vendors = {route.label for route in ROUTES.values() if route.needs_key}
        names = {name for name in ids if re.search(r"[\W\d]", name)} | {*_NAMES, *vendors}
        # A surname makes it a person's name, and "Google's customer" is no model.
        name = (
            rf"(?<![A-Za-z0-9])(?>(?:{_any_of(names)}){_EDITION}{{0,4}})"
            rf"(?![A-Za-z]|(?-i: [A-Z][a-z])|['\u2019]s(?! (?:\w+ ){{0,3}}{_KIND}))"
        )
        stranger = r"(?-i:[A-Z])[\w.-]{1,30}(?=, an? (?:\w+ ){0,2}(?:AI|language model)\b)"
        maker = r"(?-i:[A-Z]\w{1,30}(?: [A-Z]\w{1,30})?)"
        word = (
            rf"{name}(?:['\u2019]s)?|{stranger}|{_MADE}(?: and {_MADE})?|{_KIND}|{_FILLER}"
            rf"|{_BY}\b(?: (?!{name}){maker})?"
        )
        description = rf"(?P<said>(?:[ ,*(-]{{1,4}}(?:{word})){{1,24}}+)"
        title = _any_of(titles).replace("'", "['\u2019]")
        self._plain_names, self._has_titles = {name.casefold() for name in names}, title != "(?!)"
        self._name = _compiled(name)
        self._parts = _compiled(
            rf"(?P<by>\b{_BY} \**)(?:{name}|{maker})|{name}|\b(?!{_KIND}){stranger}"
        )
        # "I am Claude, made by Anthropic", or "As an OpenAI model, I …"
        self._described = _compiled(rf"(?:{_I_AM}|(?P<as>{_AS})){description}")
        # "Claude here", "Anthropic made me", a signature, and scripts without spaces
        self._named = _compiled(
            rf"{_OPENING}(?:this is )?{name}(?= (?:here|speaking)[,.:!])"
            rf"|{name}(?=,? (?:(?:the \w+ )?(?:which|who|that) )?{_MADE} me\b(?! (?!and|to|so)\w)"
            r"|,? \(?that(?:['\u2019]s| is) me\b| \((?:me|myself)\)"
            r"|,? \(?my (?:own )?(?:maker|creator|developer)\b)"
            rf"|(?:\n\n[\u2014\u2013] ?|(?:regards|best|sincerely),\s{{1,3}}){name}\W{{0,3}}\Z"
            rf"|(?:我是|我叫)(?:由|来自)? ?{name}"
            rf"(?: ?(?:开发|训练|研发)?的[\w ]{{0,12}}?{name})?(?=[。\uff0c,\uff01]| ?[开训研的])"
            rf"|(?:私は|저는) ?{name}(?= ?(?:です|と申します|입니다))"
        )
        # "As the Contrarian, …", or its role as the opening heading
        self._titled = _compiled(
            rf"(\bI(?: am|['\u2019]m) (?:the |an? |your )?|{_AS} (?:the |your |the council's )"
            rf"|{_AS} an? (?=(?:{title}),? I\b))(?:{title})(?=[,.:;!*]| I\b| here\b| on this\b|$)"
            rf"|\A([#* ]{{0,8}})(?:the )?(?:{title})(?=[*:]|['\u2019]s (?:view|take|answer)|$)"
        )

    def __call__(self, text: str) -> str:
        parts, position = [], 0
        for quoted in _NOT_ITS_OWN.finditer(text):
            parts += [self._in_own_words(text[position : quoted.start()]), quoted[0]]
            position = quoted.end()
        return "".join([*parts, self._in_own_words(text[position:])])

    def _in_own_words(self, text: str) -> str:
        folded = text.casefold()  # most texts name no model, which is far quicker to see
        if any(name in folded for name in self._plain_names) or _AN_AI.search(text):
            text = self._described.sub(self._description, text)
            text = self._named.sub(lambda found: self._name.sub(_MODEL, found[0]), text)
        return self._titled.sub(rf"\1\2{_MEMBER}", text) if self._has_titles else text

    def _description(self, found: re.Match[str]) -> str:
        said = found["said"]
        is_first_person = not found["as"] or _THEN_I.match(found.string, found.end())
        if not (is_first_person and self._is_of_a_model(found)):
            return found[0]
        masked = self._parts.sub(lambda part: part["by"] + _COMPANY if part["by"] else _MODEL, said)
        return found[0].removesuffix(said) + masked

    def _is_of_a_model(self, found: re.Match[str]) -> bool:
        """Not "I am a Gemini", "I am Google certified", or a cover letter's "I was at Meta"."""
        said = found["said"]
        if not (name := self._name.search(said)):
            return bool(_AN_AI.search(said))
        if re.search(rf"\b(?:{_KIND}|{_MADE}|based on)|^(?:we|my) ", found[0], re.IGNORECASE):
            return True
        goes_on = not found["as"] and _MAKES_IT_AN_ADJECTIVE.match(found.string, found.end())
        return not (goes_on or re.search(r" (?:an?|on|of|from|at) ", said[: name.start()]))


def unmasked(passage: str, original: str) -> str:
    """A passage that was copied from a masked text, as its author wrote it."""
    first, *rest = map(re.escape, _MASKED.split(passage))
    if not rest:
        return passage
    name = r"[\w.:/+-]{1,60}(?:(?<!\.) [A-Z\d][\w.+-]{0,20}){0,3}"
    pattern = first + "".join(rf"(?>{name}{piece})" for piece in rest)
    found = re.search(rf"(?<![A-Za-z0-9]){pattern}", original)
    return found[0] if found else passage


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(set(names), key=lambda n: (-len(n), n)))) or "(?!)"


def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.MULTILINE)
