"""A 16-row batch through a gateway, with and without one of its models rate-limited."""

import subprocess
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.rig import PROGRAM, providing
from tests.fake import Reply
from tests.llm_providers.refusals import UPSTREAM

ROWS, REPLY_S = 16, 1.0
BUSY, *OTHERS = (f"openrouter:maker{number}/model" for number in range(6))


def script(limited: bool, seen: Any) -> Any:
    return UPSTREAM if limited and seen.seat == BUSY else Reply(first_token_s=REPLY_S)


def others_take_s(*, limited: bool) -> float:
    """From the first of the other models' requests to the last of their replies."""
    with providing(partial(script, limited), ["openrouter"]) as rig:
        home = Path(rig.environ["CONSENSUS_HOME"])
        (home / "claims.txt").write_text("\n".join(f"Claim {row}" for row in range(ROWS)))
        command = [*PROGRAM, "batch", "claims.txt", *(f"--seat={seat}" for seat in (BUSY, *OTHERS))]
        subprocess.run(command, env=rig.environ, cwd=home, capture_output=True)
        ends = [at for (_, seat), at in rig.replies().items() if seat in OTHERS]
    assert len(ends) == ROWS * len(OTHERS), f"only {len(ends)} of their calls were made"
    return max(ends) - min(ends) + REPLY_S


def main() -> None:
    free, limited = (others_take_s(limited=limited) for limited in (False, True))
    print(f"The other models take {free:.1f} s, and {limited:.1f} s beside a rate-limited one")
    print(f"Ratio: {limited / free:.2f}")
