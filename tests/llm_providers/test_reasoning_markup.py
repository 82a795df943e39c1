import pytest

from llm_providers.contract import Text
from llm_providers.think_tags import ThinkTags, split_thinking
from tests.fake import Reply, ballot
from tests.support import GROK, MISTRAL

DRAFT, ANSWER = "First try:\nVOTE: AGREE\nNo, the dates are off.", ballot("DISAGREE")
TEMPLATES = [
    "<think>{}</think>{}",
    "\n<THINKING>\n{}\n</THINKING>\n\n{}",
    "<think>\n{}\n</think>\n<answer>\n{}\n</answer>",
    "<think>{}</think><response>{}</response>",
    "<seed:think>{}</seed:think>{}",
    "[THINK]{}[/THINK]{}",
    "◁think▷{}◁/think▷{}",
    "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>{}",
    "<|start|>assistant<|channel|>analysis<|message|>{}<|end|>"
    "<|start|>assistant<|channel|>final<|message|>{}<|return|>",
    "analysis{}assistantfinal{}",
    "<|channel>thought\n{}<channel|>{}",
    "<|START_THINKING|>{}<|END_THINKING|><|START_RESPONSE|>{}<|END_RESPONSE|>",
    "<|inner_prefix|>{}<|inner_suffix|>{}",
    "<|think|>{}<|end|><|begin|>assistant<|content|>{}",
    "<|begin_of_thought|>{}<|end_of_thought|>\n<|begin_of_solution|>{}<|end_of_solution|>",
    "Here is my thought process:\n{}\nHere is my response:\n{}",
    "Here are my reasoning steps:\n{}\n[BEGIN FINAL RESPONSE]\n{}\n[END FINAL RESPONSE]\n<|end|>",
]
OPENED_IN_THE_PROMPT = [
    "{}\n</think>\n\n{}",
    "{} </think> {}",
    "{}</mm:think>{}",
    "{}\n</thought>\n{}",
    "{}<|END_THINKING|><|START_TEXT|>{}<|END_TEXT|>",
    "{}\n[BEGIN FINAL RESPONSE]\n{}\n[END FINAL RESPONSE]",
    "{}<|close|>think<|sep|><|open|>response<|sep|>{}<|close|>response<|sep|><|close|>message<|sep|>",
]
MENTIONS = [
    "Ask for the steps inside a <reasoning> element, then parse the rest.\n\nSecond, validate.",
    "Strip all up to </think> and keep the rest.",
    "It ends with </think>\n\nThen comes the answer.",
    "Mistral writes [THINK]so[/THINK] and gpt-oss <|channel|>analysis<|message|>.",
    "A reply looks so:\n```\nSteps.\n</think>\nAnswer\n```",
    "Use this:\n<think>\nSteps.\n</think>\nAnd so on.",
    "<answer>42</answer>",
]
OPENING_MENTIONS = [
    "<think> is a tag that some models write.",
    "<think> and </think> enclose the steps.",
    "Here's my thought process: it is cheap, so buy it.",
    "analysis is the word.",
]


def streamed(reply, size):
    tags = ThinkTags()
    pieces = [p for start in range(0, len(reply), size) for p in tags.feed(reply[start:][:size])]
    return "".join(piece.text for piece in pieces if isinstance(piece, Text))


@pytest.mark.parametrize("template", TEMPLATES + OPENED_IN_THE_PROMPT)
def test_each_templates_thinking_is_set_apart(template):
    answer, thinking = split_thinking(template.format(DRAFT, ANSWER))
    assert (answer.strip(), thinking.strip()) == (ANSWER, DRAFT)


@pytest.mark.parametrize("template", TEMPLATES)
def test_neither_thinking_nor_markup_is_streamed_as_the_answer(template):
    for size in (1, 2, 7, 1000):
        assert streamed(template.format(DRAFT, ANSWER), size).strip() == ANSWER


def test_code_beside_a_tag_does_not_make_it_a_mention():
    assert split_thinking("<think>Use `</think>` or `x`</think>So.") == (
        "So.",
        "Use `</think>` or `x`",
    )
    assert split_thinking("Hm.</think>```\nx\n```") == ("```\nx\n```", "Hm.")


@pytest.mark.parametrize("answer", MENTIONS + OPENING_MENTIONS)
def test_a_tag_that_is_only_mentioned_stays_in_the_answer(answer):
    assert split_thinking(answer) == (answer, "")


@pytest.mark.parametrize("answer", MENTIONS)
def test_it_streams_as_the_answer_and_outlasts_real_thinking(answer):
    assert streamed(answer, 1) == answer
    if not answer.startswith("<answer>"):
        assert split_thinking(f"<think>Hm.</think>{answer}") == (answer, "Hm.")


def test_a_draft_vote_neither_counts_nor_reaches_another_seat(user, fake):
    replies = {
        "mistral": f"[THINK]{DRAFT}[/THINK]{ANSWER}",
        "xai": f"<|channel|>analysis<|message|>{DRAFT}<|end|><|start|>assistant"
        f"<|channel|>final<|message|>{ANSWER}",
    }
    fake.script = lambda seen: Reply(replies[seen.route], chunk_characters=5)
    record = user.then(user.ask(seats=[MISTRAL, GROK]), "argue")
    said = [(seat["vote"], seat["text"], seat["thinking"]) for seat in record["seats"]]
    assert said == [("DISAGREE", ANSWER, DRAFT)] * 2
    assert len(fake.calls) == 4 and not any("First try" in seen.prompt for seen in fake.calls)
