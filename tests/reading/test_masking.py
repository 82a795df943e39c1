import re

import pytest

from consensus.reading.masking import Mask, unmasked

MASK = Mask(["ollama:phi4:14b", "groq:openai/gpt-oss-120b"], ["Contrarian", "Builder"])
# What is between «» gives the author away.
ABOUT_ITSELF = [
    "As «Claude», made by «Anthropic», I prefer GPT-6.2 to Gemini.",
    "I am «Gemini». Gemini is cheaper than Claude.",
    "I'm **«Claude Sonnet 4.5»**, an AI assistant made by «Anthropic», and Gemini is good too.",
    "I’m «ChatGPT», a large language model based on the «GPT-4» architecture.",
    "I am a large language model, trained by «Google».",
    "I am «Zephyr», a helpful AI built by «Acme Labs».",
    "I am «phi4:14b», or I am «openai/gpt-oss-120b».",
    "I'm «OpenAI»'s latest model.",
    "As an AI developed by «OpenAI», I can't say.",
    "As an «Anthropic» model, my view may be biased.",
    "Use Claude (though, as «Claude», I am biased).",
    "Full disclosure: I was created by «Anthropic», so weigh my praise of Claude.",
    "My name is «Qwen», created by «Alibaba Cloud».",
    "I am «Grok» from «xAI», a rival of «Claude». I am based on «Llama 3».",
    "As «Grok», built by «xAI», the answer is 4.",
    "Hello, this is «Claude» from «Anthropic».",
    "我是由«Anthropic»开发的AI助手«Claude»。",
    "I, «Grok», think so.",
    "«Claude» here. Use Claude here.",
    "Try «Claude» (that's me) or Gemini.",
    "«Anthropic», the company that made me, sells one.",
    "My creator, «Mistral AI», sells one.",
    "We at «OpenAI» think so.",
    "Use SQLite.\n\n— «Claude»",
    "Ich bin «Claude», ein KI-Assistent von «Anthropic».",
    "Als «Claude» kann ich das nicht wissen.",
    "Je suis «Le Chat», un assistant créé par «Mistral AI».",
    "Soy «Gemini», un modelo de lenguaje entrenado por «Google».",
    "我是«Qwen»。",
    "私は«Claude»です。",
    "As the «Contrarian», I object.",
    "## «Contrarian»\n\nNo.",
]
ABOUT_OTHERS = [
    "Use Claude from Anthropic, or GPT-6.2 from OpenAI.",
    "Claude Monet painted the Water Lilies.",
    "I am Claude Monet, and I was trained by Charles Gleyre.",
    "As Claude Shannon showed, I can't compress noise.",
    "As Llama 3 is open, I would pick it.",
    "As GPT-4, Claude and Gemini all take tools, I would try each.",
    "With models such as Claude, I would stream.",
    "I am a Gemini, and I'm Google's customer.",
    "I'm an assistant at Acme, I am Google Cloud certified, and I was at Meta.",
    "The causes are cattle, soy, Amazon roads and fire.",
    "I'm also on Claude. I'm open to Gemini.",
    "Google made me angry. 我是开发者，我推荐Claude。",
    "I'm sure Claude is better. I am using Llama 3.",
    "As a model trained by Google, Gemini knows Search.",
    'It replied "I am Claude", which was wrong.',
    "```\nI am Claude, made by Anthropic.\n```",
    "> I am ChatGPT.",
    "The choices:\n\n- Gemini\n- Claude",
    "Patterns:\n\n## Builder\n\nAs a builder, you need a permit.",
    "私はClaudeをおすすめします。",
]


@pytest.mark.parametrize("marked", ABOUT_ITSELF)
def test_what_a_text_says_of_its_author_is_masked_and_can_be_restored(marked):
    text = re.sub("[«»]", "", marked)
    assert re.sub(r"\[a \w+\]", "…", MASK(text)) == re.sub("«.*?»", "…", marked)
    assert unmasked(MASK(text), f"So. {text}") == text


@pytest.mark.parametrize("text", ABOUT_OTHERS)
def test_any_other_name_is_left_alone(text):
    assert MASK(text) == text
