"""Each wire format, as the frames that open a reply, carry a delta, and end it."""

import json


def sse(data, event=None):
    return (f"event: {event}\n" if event else "") + f"data: {json.dumps(data)}\n\n"


def typed(type_, **fields):
    return sse({"type": type_, **fields}, type_)


class Wire:
    input_tokens, output_tokens = 300, 200
    tier, cached, kept = None, 0, 0


class Chat(Wire):
    reasons = {"stop": "stop", "length": "length", "refused": "content_filter"}

    def chunk(self, delta, reason=None, **extra):
        choices = [{"index": 0, "delta": delta, "finish_reason": reason}]
        head = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m"}
        return sse({**head, "choices": choices, **extra})

    def start(self):
        return self.chunk({"role": "assistant", "content": ""})

    def text(self, text):
        return self.chunk({"content": text})

    def thinking(self, text):
        return self.chunk({"reasoning": text})

    def source(self, url, title):
        note = {"type": "url_citation", "url_citation": {"url": url, "title": title}}
        return self.chunk({"annotations": [note]})

    def error(self, message):
        return sse({"error": {"message": message, "type": "server_error"}})

    def end(self, reason):
        usage = {
            "prompt_tokens": self.input_tokens,
            "prompt_tokens_details": {"cached_tokens": self.cached},
            "completion_tokens": self.output_tokens,
            "total_tokens": self.input_tokens + self.output_tokens,
        }
        return self.chunk({"content": ""}, self.reasons[reason], usage=usage) + "data: [DONE]\n\n"


class Mistral(Chat):
    def thinking(self, text):
        part = {"type": "thinking", "thinking": [{"type": "text", "text": text}]}
        return self.chunk({"content": [part]})

    def error(self, message):
        return sse({"object": "error", "message": message, "type": "internal"})


class Responses(Wire):
    def start(self):
        return typed("response.created", response={"id": "r", "status": "in_progress"})

    def text(self, text):
        return typed("response.output_text.delta", delta=text)

    def thinking(self, text):
        return typed("response.reasoning_summary_text.delta", delta=text)

    def source(self, url, title):
        note = {"type": "url_citation", "url": url, "title": title}
        return typed("response.output_text.annotation.added", annotation=note)

    def error(self, message):
        error = {"code": "server_error", "message": message}
        return typed("response.failed", response={"status": "failed", "error": error})

    def end(self, reason):
        status = "incomplete" if reason == "length" else "completed"
        usage = {"input_tokens": self.input_tokens, "output_tokens": self.output_tokens}
        usage["input_tokens_details"] = {
            "cached_tokens": self.cached,
            "cache_write_tokens": self.kept,
        }
        refusal = typed("response.refusal.delta", delta="No.") if reason == "refused" else ""
        response = {"status": status, "usage": usage, "service_tier": self.tier}
        return refusal + typed(f"response.{status}", response=response)


class Anthropic(Wire):
    reasons = {
        "stop": "end_turn",
        "length": "max_tokens",
        "refused": "refusal",
        "pause": "pause_turn",
    }

    def delta(self, **delta):
        return typed("content_block_delta", index=0, delta=delta)

    def start(self):
        usage = {
            "input_tokens": self.input_tokens - self.cached - self.kept,
            "cache_read_input_tokens": self.cached,
            "cache_creation_input_tokens": self.kept,
            "output_tokens": 1,
        }
        message = {"id": "m", "type": "message", "role": "assistant", "content": [], "usage": usage}
        block = typed("content_block_start", index=0, content_block={"type": "text", "text": ""})
        return typed("message_start", message=message) + block

    def text(self, text):
        return self.delta(type="text_delta", text=text)

    def thinking(self, text):
        return self.delta(type="thinking_delta", thinking=text)

    def source(self, url, title):
        return self.delta(type="citations_delta", citation={"url": url, "title": title})

    def error(self, message):
        return typed("error", error={"type": "overloaded_error", "message": message})

    def end(self, reason):
        delta, usage = {"stop_reason": self.reasons[reason]}, {"output_tokens": self.output_tokens}
        return typed("message_delta", delta=delta, usage=usage) + typed("message_stop")


class Gemini(Wire):
    reasons = {"stop": "STOP", "length": "MAX_TOKENS", "refused": "SAFETY", "pause": "CONTINUATION"}

    def part(self, **part):
        return sse({"candidates": [{"content": {"role": "model", "parts": [part]}}]})

    def start(self):
        return self.part(text="")

    def text(self, text):
        return self.part(text=text)

    def thinking(self, text):
        return self.part(text=text, thought=True)

    def source(self, url, title):
        grounding = {"groundingChunks": [{"web": {"uri": url, "title": title}}]}
        return sse({"candidates": [{"groundingMetadata": grounding}]})

    def error(self, message):
        return sse({"error": {"code": 503, "message": message, "status": "UNAVAILABLE"}})

    def end(self, reason):
        usage = {"promptTokenCount": self.input_tokens, "candidatesTokenCount": self.output_tokens}
        usage["cachedContentTokenCount"] = self.cached
        token = {"continuationToken": "bGVnLTI/"} if reason == "pause" else {}
        candidate = {"finishReason": self.reasons[reason], **token}
        return sse({"candidates": [candidate], "usageMetadata": usage})


class Cohere(Wire):
    reasons = {"stop": "COMPLETE", "length": "MAX_TOKENS"}

    def start(self):
        return typed("message-start", id="c", delta={"message": {"role": "assistant"}})

    def text(self, text):
        return typed("content-delta", index=0, delta={"message": {"content": {"text": text}}})

    def thinking(self, text):
        return typed("content-delta", index=0, delta={"message": {"content": {"thinking": text}}})

    def error(self, message):
        return typed("message-end", delta={"finish_reason": "ERROR", "error": message})

    def end(self, reason):
        usage = {
            "billed_units": {"input_tokens": self.input_tokens, "output_tokens": self.output_tokens}
        }
        return typed("message-end", delta={"finish_reason": self.reasons[reason], "usage": usage})


class Ollama(Wire):
    def line(self, done=False, extra=None, **message):
        message = {"role": "assistant", "content": "", **message}
        return json.dumps({"message": message, "done": done, **(extra or {})}) + "\n"

    def start(self):
        return self.line()

    def text(self, text):
        return self.line(content=text)

    def thinking(self, text):
        return self.line(thinking=text)

    def error(self, message):
        return json.dumps({"error": message}) + "\n"

    def end(self, reason):
        counts = {"prompt_eval_count": self.input_tokens, "eval_count": self.output_tokens}
        return self.line(True, {"done_reason": reason, **counts})


def wire_of(route, path):
    if route == "mistral":
        return Mistral()
    by_path = {
        "/messages": Anthropic,
        ":streamGenerateContent": Gemini,
        "/responses": Responses,
        "/v2/chat": Cohere,
        "/api/chat": Ollama,
        "/chat/completions": Chat,
    }
    return next(wire() for ending, wire in by_path.items() if path.endswith(ending))


def model_list(route, models):
    """`models` maps each id to the extra fields of its entry."""
    if route in ("gemini", "cohere", "ollama"):
        prefix = "models/" * (route == "gemini")
        return {"models": [{"name": prefix + name, **extra} for name, extra in models.items()]}
    common = {"object": "model", "type": "model", "created": 1, "owned_by": route}
    if route == "mistral":
        common |= {"type": "base", "capabilities": {"completion_chat": True}}
    data = [{"id": name, **common, **extra} for name, extra in models.items()]
    return {"object": "list", "data": data, "has_more": False}
