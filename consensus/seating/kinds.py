"""Sorts a question by its words, with no call. The cues are English; the user can correct it."""

import re

from consensus.base.fields import Kind
from consensus.modes.mode import Mode

_READ = 2000
_CUES: dict[Kind, str] = {
    "code": r"```|\w\(\)|\b(?:code|function|bugs?|debug|regex|sql|api|python|javascript|typescript"
    r"|java|golang|compiler?|refactor|unit tests?|stack trace|traceback|exception|git|css|html"
    r"|docker|kubernetes|algorithm|script|database|postgres\w*|microservices?)\b",
    "writing": r"^(?:please )?(?:write|draft|compose)\b|\b(?:rewrite|proofread|rephrase|reword"
    r"|translate|summari[sz]e|essay|poem|story|e-?mail|letter|headline|slogan|blog post|tone)\b",
    "planning": r"\b(?:plans?|planning|roadmap|schedule|itinerary|strategy|launch|milestones?"
    r"|prioriti[sz]e|timeline|should (?:i|we)|next steps|how (?:do|can) (?:i|we) start)\b",
    "analysis": r"\b(?:analy[sz]e|analysis|compare|comparison|evaluate|assess|trade-?offs?|versus"
    r"|vs|pros and cons|why|explain|implications?|risks?|better|difference)\b",
}
_ASKS_A_FACT = re.compile(
    r"(?:who|what|when|where|which|how (?:many|much|long|old|far|tall)|is|are|was|were|did|does"
    r"|do|can|has|have)\b"
)


def kind_of(question: str, mode: Mode) -> Kind:
    if mode.kind:
        return mode.kind
    text = question[:_READ].lower().strip()
    hits = {kind: len(set(re.findall(cue, text))) for kind, cue in _CUES.items()}
    if any(hits.values()):
        return max(hits, key=hits.__getitem__)
    return "factual" if mode.votes or _ASKS_A_FACT.match(text) else "other"
