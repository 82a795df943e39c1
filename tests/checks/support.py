"""A reader and voters for the fake, and what a user does with a check."""

import json
import re

from tests.fake import Reply, ballot
from tests.support import GROK, LUNA, eventually

DRAFT = "🎉🎉 We opened in 2019. We have 40 shops. I love them!"
SEATS = [LUNA, GROK]


def is_reading(seen):
    return "You list the factual claims" in seen.prompt


def numbered(seen):
    return {int(n): text for n, text in re.findall(r"(?m)^\[(\d+)\] (.*)", seen.prompt)}


def as_written(seen):
    """Each sentence is its own claim, unless it ends in ! or ?."""
    sentences = numbered(seen)
    empty = [n for n, text in sentences.items() if text.endswith(("!", "?"))]
    claims = [{"sentence": n, "claim": text} for n, text in sentences.items() if n not in empty]
    return Reply(json.dumps({"claims": claims, "no_claim": empty}), chunk_characters=200)


def claim_of(seen):
    return seen.prompt.splitlines()[-1]


def forty_is_wrong(seen):
    claim = claim_of(seen)
    if "40" not in claim:
        return Reply(ballot(reason="That is so."))
    return Reply(ballot("DISAGREE", "There are 14.") + f"\nCORRECTION: {claim.replace('40', '14')}")


def checking(read=as_written, vote=forty_is_wrong):
    return lambda seen: read(seen) if is_reading(seen) else vote(seen)


def voted_on(fake):
    return {claim_of(seen) for seen in fake.calls if not is_reading(seen)}


def at_rest(user, check_id):
    return eventually(
        lambda: (c := user.get(f"checks/{check_id}"))["status"] != "running" and c, 60
    )


def begin(user, text=DRAFT, **body):
    return user.post("checks", 202, text=text, **{"seats": SEATS} | body)["id"]


def check(user, text=DRAFT, **body):
    return at_rest(user, begin(user, text, **body))


def then(user, result, action, **body):
    return at_rest(user, user.post(f"checks/{result['id']}/{action}", 202, **body)["id"])


def change(user, result, **body):
    response = user.client.patch(f"/api/checks/{result['id']}", json=body)
    assert response.status_code == 200, response.text
    return response.json


def marks(result):
    return [sentence["mark"] for sentence in result["sentences"]]
