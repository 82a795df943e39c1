"""The desk: answers compared claim by claim, and merged only where they agree enough."""

from dataclasses import replace

from consensus.base.refusal import Refusal
from consensus.calls.dispatch import Dispatcher
from consensus.calls.estimate import Planned
from consensus.modes.desk import blind_pick, claims, judges
from consensus.modes.desk.schema import DeskOptions, DeskResult
from consensus.modes.mode import About, Mode, Picks
from consensus.modes.stages import answers, chair, grounding, outcome, reviews
from consensus.runs.brief import Brief
from consensus.runs.events import Picked
from consensus.runs.state import RunState


def run(dispatcher: Dispatcher) -> None:
    state, council = dispatcher.state, dispatcher.state.brief.council
    if isinstance(state.resumed, Picked) or len(seats := answers.ask(dispatcher)) < 2:
        return
    if council.style != "diff":
        reviews.ask(dispatcher, seats, rank=council.style == "jury")
    if council.style == "critique":
        reviews.revise(dispatcher, seats)
    found = claims.ask(dispatcher, seats)
    opinions = {claim.text for claim in found if claim.opinion}
    grounding.ask(dispatcher, (claim.text for claim in found), seats, opinions)
    if council.judge == "synthesis" and claims.pass_the_gate(state):
        chair.synthesise(dispatcher, seats, "chair", disputed=claims.disputed(state))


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
    stages.append(replace(comparing, stage="claims", pictures=()))
    if council.online_checks:
        stages.append(grounding.plan(brief, comparing.seats, claims.USUAL_NUMBER))
    return [*stages, chair.plan(brief, spoken)] if council.judge == "synthesis" else stages


def result(state: RunState) -> DeskResult:
    found = DeskResult(**dict(outcome.result(state, "Synthesis", claims.warning(state))))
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


def _check(brief: Brief, alone: bool) -> None:
    if len(brief.council.seats) < 2 and not alone:
        raise Refusal("The desk compares answers, so it needs two or more seats. Add one.")


def _prepare(brief: Brief, picks: Picks) -> None:
    if brief.council.blind:
        brief.council = blind_pick.lettered(brief.council)
    elif brief.council.judge == "record":
        brief.wins = picks(brief.kind)


MODE = Mode(
    about=About(
        placeholder="Ask anything. Begin with @name to ask one seat…",
        gives="The answers compared claim by claim",
        method="The answers are compared claim by claim. Where they really disagree, you get "
        "both sides, and no smooth paragraph.",
        examples=[
            "How long is the Great Wall of China, and can it be seen from orbit?",
            "Is it safe to reheat rice, and how?",
        ],
        menus={
            "style": {
                "diff": "Diff: no cross-talk",
                "critique": "Critique, then revise",
                "jury": "Jury: rank each other",
            },
            "judge": {
                "synthesis": "Synthesis",
                "fastest": "The fastest",
                "record": "My record",
                "pick": "I pick, blind",
            },
            "gate": {
                "off": "Off: always merge",
                "any": "Any claim agreed",
                "most": "Most claims agreed",
                "strong": "Strong agreement",
            },
        },
    ),
    plan=plan,
    run=run,
    result=result,
    options=DeskOptions,
    check=_check,
    prepare=_prepare,
    is_blind=lambda options: options.judge == "pick",
    chaired=True,
    addressable=True,
)
