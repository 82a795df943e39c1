"""Pictures go through every SDK to the seats that see. The others sit out, and are named."""

import base64

import openai
import pytest

from tests.fake import Reply
from tests.pictures import given, lettered, plain, saved
from tests.scripts import deliberating
from tests.support import COHERE, GROK, HAIKU, LUNA, MISTRAL, SONNET, votes

RED = plain()
DATA = base64.b64encode(RED).decode()
URL = f"data:image/png;base64,{DATA}"
AS_CHAT = {"type": "image_url", "image_url": {"url": URL}}
AS_RESPONSES = {"type": "input_image", "image_url": URL, "detail": "auto"}
SHAPES = {
    HAIKU: {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": DATA}},
    LUNA: AS_RESPONSES,
    GROK: AS_RESPONSES,
    "perplexity:perplexity/sonar": AS_RESPONSES,
    MISTRAL: AS_CHAT,
    "cohere:command-a-vision-07-2025": AS_CHAT,
    "groq:meta-llama/llama-4-scout": AS_CHAT,
    "openrouter:openai/gpt-6-luna": AS_CHAT,
}


@pytest.mark.parametrize("model", SHAPES)
def test_each_wire_format_has_its_own_shape(user, fake, environ, model):
    environ |= fake.environ("openrouter")
    assert user.ask(seats=[model], images=given(RED))["verdict"] == "AGREE"
    body = fake.calls[0].body
    name, picture, question = (body.get("messages") or body["input"])[-1]["content"]
    assert (name["text"], picture) == ('The picture "picture-1.png":', SHAPES[model])
    assert question["text"].endswith("ocean?")


def test_gemini_gets_inline_data(user, fake):
    user.ask(seats=["gemini:gemini-4-hydrogen"], images=given(RED))
    inline = fake.calls[0].body["contents"][0]["parts"][1]["inlineData"]
    assert (inline.get("mimeType") or inline["mime_type"], fake.calls[0].pictures) == (
        "image/png",
        [RED],
    )


def test_ollama_is_asked_which_of_its_models_see(user, fake):
    fake.models["ollama"] = {
        "seer": {"capabilities": ["completion", "vision"]},
        "reader": {"capabilities": ["completion"]},
    }
    record = user.ask(seats=["ollama:seer", "ollama:reader"], images=given(RED))
    assert [call.body["messages"][-1]["images"] for call in fake.calls] == [[DATA]]
    assert record["unseated"] == [{"model": "ollama:reader", "why": "can't see pictures"}]


def test_the_court_votes_without_those_who_cannot_see(user, fake):
    record = user.ask(images=given(RED))
    assert [call.pictures for call in fake.calls] == [[RED]] * 9
    assert not {"cohere", "groq"} & set(record["council"]["weights"])
    assert record["unseated_sentence"] == (
        "Sitting out: command-a-03-2025, gpt-oss-120b and gpt-oss-20b (can't see pictures)."
    )


def test_a_seat_with_room_for_fewer_pictures_sits_out_too(user):
    nine = given(*(plain((shade, 0, 0)) for shade in range(9)))
    record = user.ask(seats=[HAIKU, MISTRAL], images=nine)
    assert record["unseated"] == [{"model": MISTRAL, "why": "takes at most 8 pictures"}]


@pytest.mark.parametrize("mode", ["council", "board", "desk", "parallel"])
def test_whoever_answers_reviews_or_chairs_has_the_picture(user, fake, mode):
    fake.script = deliberating()
    record = user.ask(mode=mode, images=given(RED), chair=COHERE, budget_usd=5)
    judging = [call for call in fake.calls if "claim by claim" not in call.prompt]
    assert record["status"] == "finished"
    assert {len(call.pictures) for call in judging} == {1}
    assert not {"cohere", "groq"} & {call.route for call in fake.calls}


@pytest.mark.parametrize(
    "asked",
    [{"seats": [COHERE]}, {"mode": "desk", "seats": [COHERE, LUNA], "question": "@cohere Hi"}],
)
def test_with_nobody_to_see_nothing_is_paid(user, fake, asked):
    assert f"{COHERE} can't see pictures" in user.refused(images=given(RED), **asked)
    assert fake.calls == []


def test_a_scan_goes_as_its_pages(user, fake, command, tmp_path):
    pages = [lettered(text).convert("RGB") for text in ("73", "19")]
    (tmp_path / "scan.pdf").write_bytes(
        saved(pages[0], "PDF", save_all=True, append_images=pages[1:])
    )
    result = command(
        "ask", "Is it signed?", "--file=scan.pdf", f"--seat={HAIKU}", f"--seat={COHERE}"
    )
    (call,) = fake.calls
    assert len(call.pictures) == 2
    assert 'The picture "scan.pdf, page 2"' in call.prompt
    assert "Sitting out: command-a-03-2025" in result.stdout


def test_a_text_with_a_picture_in_it_still_goes_where_nobody_sees(user, fake):
    document = {"name": "a.pdf", "text": "The rent is 900.", "images": given(RED)}
    record = user.ask(seats=[COHERE], documents=[document])
    assert (fake.calls[0].pictures, "900" in fake.calls[0].prompt) == ([], True)
    assert record["documents"][0]["notes"] == ["No seat here can see, so only its text is sent."]


def test_words_read_in_a_picture_are_not_called_missing(user, fake):
    fake.script = votes(Reply('It says "the door is locked at night".\n\nVOTE: AGREE'))
    assert user.ask(seats=[HAIKU], images=given(RED))["seats"][0]["quotes"] == []


def estimate(user, **body):
    return user.post("estimate", question="Is it so?", **body)["record"]["estimate"]["cost_usd"]


def test_pictures_are_priced_by_model_and_on_every_turn(user):
    large = given(plain(size=(1500, 1000)))
    added = estimate(user, seats=[SONNET], images=large) - estimate(user, seats=[SONNET])
    words = [{"name": "a", "text": "word " * 1667}]  # as many tokens as Claude takes for it
    as_words = estimate(user, seats=[SONNET], documents=words) - estimate(user, seats=[SONNET])
    assert added == pytest.approx(as_words, rel=0.05)
    first = user.ask(seats=[SONNET], images=large)["id"]
    without = estimate(user, follows=first, carry_documents=False)
    assert estimate(user, follows=first) - without == pytest.approx(added, rel=0.05)


def test_the_budget_holds_where_a_picture_costs_more_than_was_thought(user, fake):
    fake.metered, fake.picture_tokens = True, {"openai": 100, "anthropic": 3000}
    asked = {"seats": [LUNA, SONNET], "images": given(*(plain((n, 0, 0)) for n in range(10)))}
    budget = 2 * estimate(user, **asked)
    record = user.ask(budget_usd=budget, **asked)
    assert 0 < fake.bill <= budget
    assert record["seats"][1]["error"]["kind"] == "budget"
    user.ask(**asked)
    assert fake.bill > budget


def test_an_export_brings_its_pictures_back(user):
    record = user.ask(seats=[HAIKU], images=given(RED))
    again = user.post("runs/import", 201, **record)["id"]
    assert user.client.get(f"/api/runs/{again}/picture").data == RED
    record["documents"][0]["images"][0]["data"] = "?"
    assert "not in Base64" in user.post("runs/import", 400, **record)["error"]["message"]


def test_a_chat_client_sends_pictures_and_they_keep_their_turn(site, fake, one_sdk):
    create = openai.OpenAI(base_url=f"{site}/v1", api_key="unused").chat.completions.create
    messages = [
        {"role": "user", "content": [{"type": "text", "text": "Is it red?"}, AS_CHAT]},
        {"role": "assistant", "content": "It is."},
        {"role": "user", "content": "Is it square?"},
    ]
    create(model="court", messages=messages)
    seen = fake.calls[0]
    assert seen.pictures == [RED]
    assert seen.raw.index(DATA) < seen.raw.index("Is it red?") < seen.raw.index("Is it square?")
    linked = {"type": "image_url", "image_url": {"url": f"{fake.url}/a.png"}}
    with pytest.raises(openai.BadRequestError, match="a link to a picture"):
        create(model="court", messages=[{"role": "user", "content": [linked]}])
