import threading

from llm_providers.call import Call, Reply
from llm_providers.contract import Endpoint, Request
from llm_providers.messages import asked
from llm_providers.routes import ROUTES

KEY = "sk-planted-0123456789"
ADAPTERS = ["anthropic", "gemini", "openai", "mistral", "cohere", "groq", "openrouter", "ollama"]


def endpoint(fake, route, **fields):
    return Endpoint(ROUTES[route], f"{fake.url}/{route}", KEY, **fields)


def start(target, request=None, **options):
    woken = threading.Event()
    call = Call(target, request or Request("model-1", asked("Hello")), wake=woken.set, **options)
    call.start()
    call.woken = woken
    return call


def updates_of(call):
    updates = []
    for _ in range(6000):
        call.woken.wait(0.02)
        updates += call.poll()
        if updates and isinstance(updates[-1], Reply):
            return updates
    raise AssertionError("the call never ended")


def ask(target, request=None, **options):
    return updates_of(start(target, request, **options))[-1]


def in_turn(*replies):
    """A script that gives these replies in order, and then repeats the last."""
    left = list(replies)
    return lambda seen: left.pop(0) if len(left) > 1 else left[0]
