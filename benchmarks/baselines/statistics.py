"""What the standard libraries make of the same votes."""

import json
import subprocess
from typing import Any

from benchmarks.baselines.environment import installed

_PROGRAM = """
import json, sys
import krippendorff, numpy, pandas
from crowdkit.aggregation import DawidSkene
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.proportion import proportion_confint

rows = json.load(sys.stdin)
cast = [(n, seat, vote) for n, row in enumerate(rows) for seat, vote in enumerate(row) if vote]
votes = pandas.DataFrame(cast, columns=["task", "worker", "label"])
answers = DawidSkene().fit_predict(votes)
codes = votes.assign(label=votes.label.astype("category").cat.codes)
matrix = codes.pivot(index="worker", columns="task", values="label").to_numpy(float)
pairs = [row[:2] for row in rows if all(row[:2])]
json.dump({
    "answers": [answers.get(n) for n in range(len(rows))],
    "alpha": krippendorff.alpha(matrix, level_of_measurement="nominal"),
    "kappa": cohen_kappa_score(*zip(*pairs)),
    "wilson": proportion_confint(sum(a == b for a, b in pairs), len(pairs), method="wilson"),
}, sys.stdout)
"""


def of_votes(rows: list[list[str | None]]) -> dict[str, Any]:
    """Kappa and the interval are of the agreement between the first two seats."""
    python = installed("statistics", "crowd-kit", "krippendorff", "statsmodels") / "python"
    ran = subprocess.run(
        [python, "-Wignore", "-I", "-c", _PROGRAM],
        input=json.dumps(rows).encode(),
        stdout=subprocess.PIPE,
        check=True,
    )
    found: dict[str, Any] = json.loads(ran.stdout)
    return found
