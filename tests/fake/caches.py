"""What each vendor's cache would read and write of a request, by its documented rule."""

from collections import defaultdict

_FEWEST_TOKENS = {"anthropic": 512, "openai": 1024, "gemini": 4096, "groq": 1024, "mistral": 64}
_MARKS = {"cache_control", "prompt_cache_breakpoint"}


class Caches:
    def __init__(self):
        self._kept = defaultdict(set)

    def use(self, seen, characters_a_token):
        """The tokens that are read from it, and those that are paid for to be kept."""
        if seen.route not in _FEWEST_TOKENS:
            return 0, 0
        fewest = _FEWEST_TOKENS[seen.route] * characters_a_token
        kept, prompt = self._kept[seen.seat, seen.body.get("prompt_cache_key")], seen.prompt
        if seen.route in ("anthropic", "openai"):
            ends = [prompt.index(text) + len(text) for text in _marked(seen.body)]
            options = seen.body.get("prompt_cache_options", {})
            ends += [len(prompt)] * (seen.route == "openai" and options.get("mode") != "explicit")
            parts = [prompt[:end] for end in ends if end >= fewest]
            read = max((len(part) for part in parts if part in kept), default=0)
            written = max(map(len, parts), default=0) - read
        else:
            parts = [prompt] * (seen.route != "mistral" or "prompt_cache_key" in seen.body)
            shared = max((_shared(prompt, old) for old in kept), default=0)
            read, written = shared * (shared >= fewest), 0
        kept.update(parts)
        return read // characters_a_token, written // characters_a_token


def _marked(value):
    if isinstance(value, dict) and _MARKS & value.keys():
        yield value.get("text", "")
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _marked(item)


def _shared(one, other):
    pairs = enumerate(zip(one, other, strict=False))
    return next((place for place, (a, b) in pairs if a != b), min(len(one), len(other)))
