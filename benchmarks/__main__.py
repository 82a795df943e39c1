import sys
from importlib import import_module

QUICK = [
    "verdict",
    "council",
    "load",
    "command",
    "caching",
    "limits",
    "start",
    "page",
    "sizes",
    "store",
    "thrift",
    "earned",
    "choices",
    "parsers",
    "documents",
    "material",
]
SLOW = ["team", "soak", "kills", "local", "checks", "local_checks", "jury", "tables"]

for name in sys.argv[1:] or QUICK:
    if name not in QUICK + SLOW:
        sys.exit(f"There is no benchmark '{name}'. Choose from {', '.join(QUICK + SLOW)}.")
    module = import_module(f"benchmarks.{name}")
    print(f"\n== {name}: {module.__doc__}", flush=True)
    module.main()
