"""A whole form of question, as small as one can be."""

import re

from consensus.calls.prompts import Prompt
from consensus.counting.blocs import NO_QUORUM, has_quorum
from consensus.forms.form import Form
from consensus.reading.ballot import Ballot
from llm_providers.messages import asked


class OddOrEven(Form):
    votes = ("ODD", "EVEN")

    def prompt(self, seat, question, **argument):
        return Prompt("End with VOTE: ODD or VOTE: EVEN.", asked(question))

    def read(self, reply, seat):
        found = re.search(r"^VOTE: (ODD|EVEN)$", reply, re.MULTILINE)
        return found and Ballot(vote=found[1])

    def count(self, blocs):
        def weight(vote):
            return sum(bloc.share * bloc.cast.count(vote) for bloc in blocs)

        return max(self.votes, key=weight) if has_quorum(blocs) else NO_QUORUM
