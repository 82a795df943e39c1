"""Each document is converted in a process of its own, with limits of time and memory.

So a file that hangs or crashes a library harms nothing else, and PDFium, which is not thread-safe,
never meets the server's threads. The process is given the file's bytes, and none of our keys.
"""

import json
import os
import subprocess
import sys
import threading
import time
from importlib import import_module

from consensus.base.refusal import Refusal
from consensus.uploads.reading import Reading, damaged, too_intricate

MOST_SECONDS = 30
MOST_MEMORY = 1_500_000_000
_READERS = {
    "PDF": "pdf",
    "DOCX": "docx",
    "PPTX": "pptx",
    "XLSX": "xlsx",
    "ODT": "odt",
    "RTF": "rtf",
    "HTML": "html",
    "EPUB": "epub",
    "a picture": "picture",
    "a web page": "main_text",
}
_INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME")  # Python may need these to start
_TURNS = threading.Semaphore(4)  # so that many uploads at once can't take all the memory
_UNTIL = "CONSENSUS_CONVERT_UNTIL"


def convert(name: str, kind: str, data: bytes) -> Reading:
    command = [sys.executable, "-P", "-m", __name__, kind, json.dumps(name), str(MOST_MEMORY)]
    environ = {key: os.environ[key] for key in _INHERITED if key in os.environ}
    environ["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    environ["OPENBLAS_NUM_THREADS"] = "1"  # openpyxl imports NumPy, whose threads reserve memory
    with _TURNS:
        environ[_UNTIL] = str(time.time() + MOST_SECONDS)
        try:
            done = subprocess.run(  # noqa: S603
                command, input=data, capture_output=True, env=environ, timeout=MOST_SECONDS + 1
            )
        except subprocess.TimeoutExpired:
            raise too_intricate(name, f"{MOST_SECONDS} seconds") from None
    if done.returncode == 1:  # Python itself failed, so the file is not to blame
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Refusal(
            f"The reader of {kind} could not run ({cause}). Install Consensus again.", 500
        )
    if done.returncode:  # PDFium aborts when memory runs out
        raise Refusal(f"{name} is damaged, or needs too much memory to read. Export it again.")
    reply = json.loads(done.stdout)
    if "message" in reply:
        raise Refusal(**reply)
    return Reading(**reply)


def seconds_left() -> float:
    """For a program that the reader starts, which must end before the reader is ended."""
    return float(os.environ[_UNTIL]) - time.time()


def _limit(memory: int) -> None:
    if sys.platform == "linux":
        import resource

        # The limit on processor time ends the work even if the server is killed.
        for what, most in ((resource.RLIMIT_DATA, memory), (resource.RLIMIT_CPU, 2 * MOST_SECONDS)):
            present = resource.getrlimit(what)[0]
            if present == resource.RLIM_INFINITY or present > most:
                resource.setrlimit(what, (most, most))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _read(name: str, kind: str, memory: int) -> Reading:
    reader = import_module(f"consensus.uploads.{_READERS[kind]}")
    _limit(memory)
    try:
        reading: Reading = reader.read(name, sys.stdin.buffer.read())
    except MemoryError:
        raise too_intricate(name, f"{memory / 1e9:g} GB of memory") from None
    except subprocess.TimeoutExpired:
        raise too_intricate(name, f"{MOST_SECONDS} seconds") from None
    except RecursionError:
        raise Refusal(f"{name} is nested too deeply to read. Save it as PDF or text.") from None
    except Refusal, ImportError, FileNotFoundError, PermissionError:
        raise
    except Exception:  # the libraries raise many kinds on a damaged file
        raise damaged(name, kind) from None
    return reading


if __name__ == "__main__":
    try:
        print(json.dumps(_read(json.loads(sys.argv[2]), sys.argv[1], int(sys.argv[3]))._asdict()))
    except Refusal as refusal:
        print(json.dumps(vars(refusal)))
