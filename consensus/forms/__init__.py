"""The forms of question by name. A new one is a file with a `Form`, and a line here."""

from consensus.base.refusal import Refusal
from consensus.forms.auto import AutoForm
from consensus.forms.choice import ChoiceForm
from consensus.forms.claim import ClaimForm
from consensus.forms.form import Form
from consensus.forms.number import NumberForm
from consensus.runs.brief import Brief
from consensus.runs.marks import Truth

AUTO, CLAIM, CHOICE, NUMBER = "auto", "claim", "choice", "number"
FORMS: dict[str, type[Form]] = {
    CLAIM: ClaimForm,
    CHOICE: ChoiceForm,
    NUMBER: NumberForm,
    AUTO: AutoForm,
}


def form_of(brief: Brief) -> Form:
    """For a run that votes."""
    assert brief.council.form
    return FORMS[brief.council.form](brief)


def truth_for(brief: Brief, given: Truth) -> Truth:
    """An outcome as it is stored. Refuses one that this run could not have."""
    council = brief.council
    if not council.form:
        raise Refusal(f"Only a vote has an outcome to mark, and this is a {council.mode}.", 409)
    return FORMS[council.form].truth(given, council.options, council.unit)
