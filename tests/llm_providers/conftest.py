import time
from types import SimpleNamespace

import pytest

from llm_providers import gate, lane


@pytest.fixture
def skip_ahead(monkeypatch):
    """Moves the clock that limits are kept by."""
    ahead = []
    clock = SimpleNamespace(monotonic=lambda: time.monotonic() + sum(ahead))
    for module in (gate, lane):
        monkeypatch.setattr(module, "time", clock)
    return ahead.append
