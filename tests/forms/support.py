"""Scripts for choices, numbers and the reading of a question."""

import json
import re

from tests.fake import Reply, ballot


def options_seen(seen):
    """In their order. For blind options, each label with its text."""
    listing = seen.prompt.partition("in no meaningful order:")[2].partition("You reasoned")[0]
    blind = re.findall(r"(Option \d+):\n<option>\n(.*?)\n</option>", listing, re.S)
    return blind or re.findall(r"(?m)^- (.*)", listing)


def always_the_first(seen):
    return Reply(ballot(options_seen(seen)[0]))


def estimate(figure, span=None, reason="I worked it out."):
    lines = [reason, f"ESTIMATE: {figure}", span and f"RANGE: {span}", f"SUMMARY: {reason}"]
    return Reply("\n".join(filter(None, lines)))


def is_reading(seen):
    return "You sort the user's message" in seen.prompt


def understanding(then, **found):
    """A script whose reader finds this, and whose ballots are those of `then`."""
    return lambda seen: Reply(json.dumps(found)) if is_reading(seen) else then(seen)
