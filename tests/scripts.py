"""A script for the open modes, which answers each stage in its proper form."""

import json
import re

from tests.fake import Reply

REPORT = """## Common ground

People like their dogs.

## Disputes

Whether they would pay.

## Top three objections

1. Delivery is dear.
2. Churn is high.
3. Shops are near.

## Evidence that would alter the assessment

A paid trial.

## Kill criteria

1. Fewer than 200 subscribers after 6 months.
2. Churn above 10% a month after 9 months."""
SYNTHESIS = (
    "## Answer\n\nUse SQLite.\n\n## Where they agreed\n\nSize.\n\n## Where they differed\n\nScale."
)
_CUES = {
    "Your ranking could not be read": "restate",
    "You review anonymous": "review",
    "You chair a council": "chair",
    "You chair a board": "report",
    "claim by claim": "claims",
    "You check claims": "ground",
    "You compare two anonymous": "referee",
    "Write your answer again": "revise",
    "VOTE: AGREE": "ballot",
}


def stage_of(seen):
    return next((stage for cue, stage in _CUES.items() if cue in seen.prompt), "answer")


def calls_at(fake, stage):
    return [seen for seen in fake.calls if stage_of(seen) == stage]


def read_by(seen):
    """The answers in a prompt, in their order."""
    return re.findall(r"<(?:response|answer)>\n(.*?)\n</(?:response|answer)>", seen.prompt, re.S)


def ranking(letters):
    lines = (f"{place}. Response {letter}" for place, letter in enumerate(letters, 1))
    return "Response A is the clearest.\n\nFINAL RANKING:\n" + "\n".join(lines)


def in_order_shown(seen):
    return ranking(re.findall(r"(?m)^Response (\w+):$", seen.prompt))


def claim(text, *positions, opinion=False):
    """Each position is (answer, stance, passage), and perhaps whether it is sure."""
    names = ("answer", "stance", "passage", "sure")
    listed = [{"sure": True} | dict(zip(names, position, strict=False)) for position in positions]
    return {"claim": text, "opinion": opinion, "positions": listed}


def claims(*items):
    return json.dumps({"claims": items})


def longest_line(text):
    return max(text.split("\n"), key=len)


def all_agree(seen):
    positions = [(n, "asserts", longest_line(text)) for n, text in enumerate(read_by(seen), 1)]
    return claims(claim("SQLite is enough.", *positions))


def deliberating(**by_stage):
    """Each stage may be given a text, a Reply, or a function of the request that returns one."""
    usual = {
        "answer": lambda seen: f"SQLite is enough, for reason {sum(seen.model.encode())}.",
        "revise": "SQLite is enough, on reflection.",
        "review": in_order_shown,
        "restate": ranking("AB"),
        "chair": SYNTHESIS,
        "report": REPORT,
        "claims": all_agree,
        "ballot": Reply(),
    }

    def script(seen):
        stage = stage_of(seen)
        for chosen in (by_stage.get(stage), usual.get(stage)):
            if (reply := chosen(seen) if callable(chosen) else chosen) is not None:
                return reply if isinstance(reply, Reply) else Reply(reply)
        raise AssertionError(f"nothing is scripted for {stage}")

    return script


def for_route(**replies):
    return lambda seen: replies.get(seen.route)
