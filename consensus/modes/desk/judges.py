"""The judges that choose one of the answers, with no further call."""

from consensus.modes.desk.schema import Judgement
from consensus.modes.stages import answers
from consensus.runs.state import RunState


def judgement(state: RunState) -> Judgement | None:
    brief, judge = state.brief, state.brief.council.judge
    calls = {call.seat: call for call in state.turns("answer") if answers.takes_a_position(call)}
    seats = {seat.id: seat for seat in brief.council.seats if seat.id in calls}
    for chosen in brief.council.seats:
        if chosen.id == state.picked:
            return Judgement(seat=chosen.id, sentence=f"You picked {chosen.id}: {chosen.model}.")
    if judge not in ("fastest", "record") or state.status != "finished" or not seats:
        return None
    seconds = {seat: call.seconds or 0 for seat, call in calls.items()}
    chosen = seats[min(seats, key=seconds.__getitem__)]
    sentence = f"{chosen.name} answered fastest, in {seconds[chosen.id]:.1f} s."
    tried = [(seat, brief.wins[seat.model]) for seat in seats.values() if seat.model in brief.wins]
    if judge == "record" and any(wins for _, (wins, _) in tried):
        chosen, (wins, contests) = max(tried, key=lambda p: (p[1][0] / p[1][1], p[1][1]))
        sentence = f"You picked {chosen.name} in {wins} of {contests} {brief.kind} questions."
    elif judge == "record":
        sentence = f"You have picked none of these on {brief.kind} questions yet. {sentence}"
    return Judgement(seat=chosen.id, sentence=sentence)
