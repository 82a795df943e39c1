"""A search on Groq reads whole pages, so only a seat that the user named makes one."""

import pytest

from tests.scripts import deliberating

GPT_OSS = "groq:openai/gpt-oss-120b"


def searching(fake):
    return {seen.route for seen in fake.calls if seen.body.get("tools")}


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("way", ["at once", "again", "again in parallel", "follow-up", "previewed"])
def test_only_a_named_groq_seat_searches(user, only, fake, way, named):
    only("groq")
    fake.script = deliberating()
    body = {"seats": [GPT_OSS]} if named else {}
    if way == "at once":
        user.ask(research=True, **body)
    elif way == "follow-up":
        user.ask(research=True, follows=user.ask(**body)["id"])
    elif way == "previewed":
        shown = user.post("estimate", **body)["record"]["council"]["seats"]
        seats = [{"model": seat["model"], "built_in": seat["built_in"]} for seat in shown]
        user.ask(research=True, seats=seats)
    else:
        mode = "vote" if way == "again" else "parallel"
        again = user.post(f"runs/{user.ask(**body)['id']}/again", 202, research=True, mode=mode)
        user.finish(again["id"])
    assert searching(fake) == ({"groq"} if named else set())


@pytest.mark.parametrize("mode", ["vote", "parallel"])
def test_the_other_built_in_seats_still_search(user, only, fake, mode):
    only("groq", "xai")
    fake.script = deliberating()
    user.ask(research=True, mode=mode)
    assert searching(fake) == {"xai"}


def test_a_search_that_will_not_be_made_is_not_priced(user, only):
    only("groq")
    plain, researched = (
        user.post("estimate", research=research)["record"]["estimate"]["cost_usd"]
        for research in (False, True)
    )
    assert researched == pytest.approx(plain, rel=0.5)
