"""Takes over the claims and votes of sentences that a recent check of the same seats has had."""

import re
import time

from consensus.checks.check import Check, Checks, Draft, Sentence

FRESH_FOR_S = 7 * 86400
_MOST_COMPARED = 10
_WORD = re.compile(r"[\u2e80-\ud7ff]|[^\W\u2e80-\ud7ff]{4,}|[A-Z]\w+|\d+")  # in Chinese, a sign


def recent(checks: Checks, check: Check) -> list[Check]:
    alike = (other for other in checks.newest_first() if other.setting == check.setting)
    return [other for other in alike if other.created_at > time.time() - FRESH_FOR_S]


def take_over(checks: Checks, check: Check, draft: Draft) -> None:
    ours = set(map(draft.words, draft.sentences))
    found = (checks.drafts.find(other.id) for other in recent(checks, check)[:_MOST_COMPARED])

    def shared(other: Draft) -> int:
        return len(ours & {other.words(s) for s in other.sentences if s.read == "done"})

    if not (old := max(filter(None, found), key=shared, default=None)) or not shared(old):
        return
    voted = _voted(checks, old)
    places: dict[str, list[int]] = {}
    for index, sentence in enumerate(old.sentences):
        places.setdefault(old.words(sentence), []).append(index)
    gone = _words(*(text for text in places if text not in ours))
    gone -= _words(*(text for text in ours if text not in places))
    first_seen = {
        w: i for i, s in reversed([*enumerate(old.sentences)]) for w in _words(old.words(s))
    }
    follows = -1  # the old place of the sentence before, if that was taken over
    for sentence in draft.sentences:
        text = draft.words(sentence)
        candidates = places.get(text, [])
        place = follows + 1 if follows + 1 in candidates else next(iter(candidates), None)
        earlier = old.sentences[place] if place is not None else None
        if place is None or earlier is None or earlier.read != "done":
            follows = -2
            continue
        # "He" may be someone else now, if its claims took words from what has changed before it.
        added = _words(*(claim.text for claim in earlier.claims)) - _words(text)
        borrowed = {word for word in added if first_seen.get(word, place) < place}
        if borrowed and (place != follows + 1 or borrowed & gone):
            follows = -2
            continue
        _copy(earlier, sentence, check, voted)
        follows = place
    draft.known = {claim.text: claim.run for claim in old.claims if claim.run in voted}


def _voted(checks: Checks, old: Draft) -> set[str]:
    """The runs that came to a verdict, lately."""
    ids = {run for claim in old.claims for run in (claim.run, claim.research) if run}
    return {
        run.id
        for run in checks.engine.listing.outlined(ids)
        if run.status == "finished" and run.verdict != "NO_QUORUM"
        if run.created_at > time.time() - FRESH_FOR_S
    }


def _copy(earlier: Sentence, sentence: Sentence, check: Check, voted: set[str]) -> None:
    sentence.read, sentence.claims = "done", [claim.model_copy() for claim in earlier.claims]
    for claim in sentence.claims:
        if claim.run not in voted:
            claim.run = f"{check.id}-{claim.run.partition('-')[2]}"
        if claim.research not in voted:
            claim.research = None


def _words(*texts: str) -> set[str]:
    return {word.casefold() for text in texts for word in _WORD.findall(text)}
