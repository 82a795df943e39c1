"""An export comes from outside, so it must be a run that could have been asked for here."""

from base64 import b64decode

from consensus.base.refusal import Refusal, refusing_invalid
from consensus.forms import AUTO, CHOICE, FORMS, form_of, truth_for
from consensus.modes import MODES
from consensus.reading.ballot import Ballot
from consensus.reading.understanding import Understanding
from consensus.requests.schema import Council, options_of
from consensus.runs.events import Reading
from consensus.runs.export import Export


def check_against_its_mode(export: Export) -> None:
    sitting = export.council
    with refusing_invalid("The export's council"):
        council = Council(**options_of(sitting))
    mode = MODES[council.mode]
    has_form = sitting.form in FORMS if mode.votes else sitting.form is None
    if not has_form or (sitting.mode, sitting.blind) != (council.mode, council.is_blind):
        raise Refusal("The export is damaged: its council's form or judge does not suit its mode.")
    if sitting.options != council.options or bool(sitting.options) != (sitting.form == CHOICE):
        raise Refusal("The export is damaged: its options do not suit its form.")
    for index, call in enumerate(export.calls):
        if not _could_be_read(call.reading, export):
            raise Refusal(f"The export is damaged: calls.{index} has no such vote.")
    try:
        for picture in export.pictures:
            b64decode(picture.data, validate=True)
    except ValueError:
        raise Refusal("The export is damaged: a picture is not in Base64.") from None
    for name in ("truth", "reviewed"):
        if (given := getattr(export.marks, name)) is not None:
            setattr(export.marks, name, truth_for(export, given))


def _could_be_read(reading: Reading | None, export: Export) -> bool:
    sitting = export.council
    if isinstance(reading, Understanding):
        form = reading.form if reading.can_be_voted_on else AUTO
        return (form, reading.options) == (sitting.form, sitting.options)
    if not isinstance(reading, Ballot):
        return True
    if not sitting.form:
        return False
    rules = form_of(export)
    return reading.vote == rules.abstention or rules.could_give(reading)
