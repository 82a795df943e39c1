"""Tables whose rows say "Row N", and seats that vote on them by N."""

import json
import re

from tests.fake import Reply, ballot
from tests.support import GROK, HAIKU, LUNA

LABELS = ["spam", "ham"]
OPTIONS = [f"--option={label}" for label in LABELS]
THREE = [f"--seat={seat}" for seat in (HAIKU, LUNA, GROK)]


def row_in(seen):
    return int(re.findall(r"Row (\d+)", seen.prompt)[-1])


def labelling(vote):
    """`vote` takes the row and the seat, and gives a label or a whole reply."""

    def script(seen):
        given = vote(row_in(seen), seen.seat)
        if isinstance(given, Reply):
            return given
        return Reply(ballot(given, f"It is {given}."), chunk_characters=200)

    return script


def numbered(folder, rows, truth=None):
    lines = (f"Row {n},{truth(n) if truth else ''}" for n in range(rows))
    (folder / "q.csv").write_text("\n".join(["question,truth", *lines]))


def table(command, folder, *flags, file="q.csv", status=0):
    """The results of a command, and what it printed."""
    result = command("batch", file, "--out=out.jsonl", "--budget=50", *flags)
    assert result.exit_code == status, result.output
    lines = (folder / "out.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines], result.output


def path_of(rows):
    return f"batches/{rows[0]['run'].rpartition('-')[0]}"
