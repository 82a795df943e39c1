from tests.fake import Reply, ballot
from tests.support import GROK, LUNA, QUESTION, seat_of

MINUTES = [{"name": "minutes.txt", "text": "The board did approve it. The roof is not safe."}]


def test_a_reply_that_runs_on_to_another_vote_is_restated(user, fake):
    run_on = f"{ballot('DISAGREE')}\n\nQuestion: Is water wet?\n{ballot('AGREE')}"
    fake.script = lambda s: Reply("VOTE: DISAGREE" if "Restate" in s.prompt else run_on)
    assert user.ask(seats=[LUNA])["verdict"] == "DISAGREE" and len(fake.calls) == 2


def test_altered_quotes_are_not_found_and_a_quoted_objection_is_not_checked(user, fake):
    def script(seen):
        if seen.route == "xai":
            return Reply(ballot("AGREE", 'Old roofs often hold, and "The roof is ... safe".'))
        again = 'Against "old roofs often hold": "The roof is ... safe" is a misquote.'
        first = 'It says "The board did [not] approve it".'
        return Reply(ballot("DISAGREE", again if "Others reasoned" in seen.prompt else first))

    fake.script = script
    first = user.ask(seats=[LUNA, GROK], documents=MINUTES)
    assert [quote["found"] for seat in first["seats"] for quote in seat["quotes"]] == [False] * 2
    assert seat_of(user.then(first, "argue"), LUNA)["quotes"] == [
        {"text": "The roof is ... safe", "found": False}
    ]


def test_a_summary_that_loops_is_shortened_wherever_it_is_passed_on(user, fake):
    loop = "VOTE: DISAGREE\nSUMMARY: " + "It is not. " * 6999 + "It is not."
    fake.script = lambda s: Reply(loop if s.route == "xai" else ballot(), chunk_characters=20_000)
    user.post("packs", name="pair", seats=[LUNA, GROK], weights={"openai": 3}, rounds=2)
    body = {"model": "pair", "messages": [{"role": "user", "content": QUESTION}]}
    reply = user.client.post("/v1/chat/completions", json=body).json
    run_id = reply["id"].removeprefix("chatcmpl-")
    for text in (reply["choices"][0]["message"]["content"], *(s.prompt for s in fake.calls[2:])):
        assert len(text) < 4000 and "[shortened" in text
    assert seat_of(user.record(run_id), GROK)["text"] == loop
    user.ask("And the Atlantic?", follows=run_id)
    assert max(len(seen.prompt) for seen in fake.calls) < 5000
