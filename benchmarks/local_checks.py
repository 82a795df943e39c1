"""The embedded models on Factcheck-Bench's drafts, for 20 minutes. Set CONSENSUS_HOME to theirs."""

import random
import time
from collections import Counter

from benchmarks.checks import drafts
from consensus.api import Consensus
from consensus.config import court

MINUTES = 20


def main() -> None:
    """The set's claims are worded differently from ours, so sentences are what is compared."""
    counts, until = Counter[str](), time.monotonic() + 60 * MINUTES
    with Consensus() as consensus:
        for draft in random.Random(1).sample(every := drafts(), len(every)):
            if time.monotonic() > until:
                break
            result = consensus.check(draft["text"], seats=court.EMBEDDED, fresh=True)
            counts["drafts"] += 1
            for sentence in draft["sentences"]:
                start = draft["text"].find(sentence["text"])
                end = start + len(sentence["text"])
                ours = [c for c in result.claims if start >= 0 and c.start < end and c.end > start]
                truths = [claim["truth"] for claim in sentence["claims"]]
                counts["with claims"] += bool(truths)
                counts["got one"] += bool(truths and ours)
                if any(truth is not None for truth in truths):
                    is_false, marks = False in truths, {claim.mark for claim in ours}
                    counts["judged"] += 1
                    counts["false"] += is_false
                    for name, flags in (
                        ("wrong", {"wrong"}),
                        ("doubted", {"wrong", "disputed", "partly"}),
                    ):
                        counts[name] += bool(marks & flags)
                        counts[f"{name} and false"] += bool(marks & flags) and is_false
            print(dict(counts), flush=True)
    print(f"{counts['got one']} of {counts['with claims']} sentences with claims got one")
    for name in ("wrong", "doubted"):
        hits = counts[f"{name} and false"]
        print(
            f"Marked {name}: precision {hits} of {counts[name]}, recall {hits} of {counts['false']}"
        )
