"""The desk: answers compared claim by claim, and merged only where they agree enough."""

from dataclasses import replace

from consensus.asking import Asker
from consensus.estimate import Planned
from consensus.modes.about import About
from consensus.modes.desk import claims, judges
from consensus.modes.stages import answers, chair, grounding, outcome, reviews
from consensus.runs.events import Brief
from consensus.runs.record import Result
from consensus.runs.state import RunState

ABOUT = About(
    placeholder="Ask anything. Begin with @name to ask one seat…",
    heading="What shall we compare",
    method="The answers are compared claim by claim. Where they really disagree, you get "
    "both sides, and no smooth paragraph.",
    examples=[
        "How long is the Great Wall of China, and can it be seen from orbit?",
        "Is it safe to reheat rice, and how?",
    ],
)


def run(asker: Asker) -> None:
    state, council = asker.state, asker.state.brief.council
    if state.resumed.pick or len(seats := answers.ask(asker)) < 2:
        return
    if council.style != "diff":
        reviews.ask(asker, seats, rank=council.style == "jury")
    if council.style == "critique":
        reviews.revise(asker, seats)
    found = claims.ask(asker, seats)
    opinions = {claim.text for claim in found if claim.opinion}
    grounding.ask(asker, (claim.text for claim in found), seats, opinions)
    if council.judge == "synthesis" and claims.pass_the_gate(state):
        chair.synthesise(asker, seats, "chair", disputed=claims.disputed(state))


def plan(brief: Brief) -> list[Planned]:
    council, first = brief.council, answers.plan(brief)
    if len(first.seats) < 2:
        return [first]
    spoken = [first] if council.style == "diff" else [first, reviews.plan(brief, first)]
    stages = list(spoken)
    if council.style == "critique":
        reads = spoken[1].input_tokens
        stages.append(replace(first, input_tokens=reads, may_search=False, stage="revise"))
    comparing = chair.plan(brief, [first], claims.tokens(len(first.seats)))
    stages.append(replace(comparing, stage="claims"))
    if council.online_checks:
        stages.append(grounding.plan(brief, comparing.seats, claims.USUAL_NUMBER))
    return [*stages, chair.plan(brief, spoken)] if council.judge == "synthesis" else stages


def result(state: RunState) -> Result:
    found = outcome.result(state, "Synthesis", claims.warning(state))
    found.claims, found.claims_note = claims.held(state), claims.note(state)
    found.grounding = [claim.grounding for claim in found.claims if claim.grounding]
    found.judgement = judges.judgement(state)
    if state.status == "finished" and state.brief.council.judge == "synthesis":
        found.gate = claims.gate(state)
    if found.gate and not found.gate.open:
        found.headline = "No consensus"
    if state.status == "finished" and state.veiled:
        found.headline, found.offers = "Your pick", ["pick"]
    elif found.claims and state.status == "finished" and grounding.is_worth_asking(state):
        found.offers = ["ground"]
    found.rounds[0].headline = found.headline
    return found
