"""The forms of question by name. A new one is a file with a `Form`, and a line here."""

from consensus.forms.claim import ClaimForm
from consensus.forms.form import Form
from consensus.runs.brief import Sitting

DEFAULT_FORM = "claim"
FORMS: dict[str, Form] = {"claim": ClaimForm()}


def form_of(council: Sitting) -> Form:
    """For a run that votes."""
    assert council.form
    return FORMS[council.form]
