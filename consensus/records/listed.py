"""How a listed run came out, in a word or two."""

from consensus.forms import FORMS
from consensus.modes.vote import sentences
from consensus.store.listing import Listed


def in_words(run: Listed) -> Listed:
    decided = ""
    if run.form and run.verdict:
        form, result = FORMS[run.form], (run.verdict, run.answer)
        decided = sentences.headline(form, *result, split=run.split, unit=run.unit)
        run.tone = sentences.tone(form, *result, run.options or ())
    if run.status == "finished":
        run.outcome = decided or ("No vote" if run.form else run.mode.title())
    else:
        state = run.status.replace("cancelled", "stopped")
        run.outcome = f"{decided}, {state}" if decided else state.title()
    return run
