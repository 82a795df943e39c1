"""An export comes from outside, so it must be a run that could have been asked for here."""

from consensus.base.refusal import Refusal, refusing_invalid
from consensus.forms import FORMS
from consensus.modes import MODES
from consensus.reading.ballot import Ballot
from consensus.requests.schema import Council, options_of
from consensus.runs.export import Export


def check_against_its_mode(export: Export) -> None:
    sitting = export.council
    with refusing_invalid("The export's council"):
        council = Council(**options_of(sitting))
    mode = MODES[council.mode]
    form = council.form if mode.votes else None
    if (sitting.mode, sitting.form, sitting.blind) != (council.mode, form, council.is_blind):
        raise Refusal("The export is damaged: its council's form or judge does not suit its mode.")
    votes = (*FORMS[council.form].votes, "ABSTAIN")
    for index, call in enumerate(export.calls):
        if isinstance(call.reading, Ballot) and call.reading.vote not in votes:
            raise Refusal(f"The export is damaged: calls.{index} has no such vote.")
