"""Converts the Llama and Granite recipes from safetensors to GGUF, with numpy and no torch."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from llm_providers.contract import Json
from llm_providers.local.library import Recipe

OF_THE_EYES = ("model.vision_model.", "model.connector.")
_NAMES = {
    "model.embed_tokens": "token_embd",
    "model.norm": "output_norm",
    "lm_head": "output",
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    "mlp.gate_proj": "ffn_gate",
    "mlp.up_proj": "ffn_up",
    "mlp.down_proj": "ffn_down",
    "shared_mlp.input_linear": "ffn_gate ffn_up",  # Granite 4 stores the two as one
    "shared_mlp.output_linear": "ffn_down",
}


def convert(source: Path, target: Path, recipe: Recipe, progress: Callable[[float], None]) -> None:
    config = json.loads((source / "config.json").read_bytes())
    config = config.get("text_config", config)
    writer = gguf.GGUFWriter(target, "granite" if "logits_scaling" in config else "llama")
    _describe_model(writer, config)
    _describe_tokenizer(writer, source, config, recipe)
    tensors = [
        (name.replace("text_model.", ""), bits)
        for name, bits in tensors_in(source)
        if not name.startswith(OF_THE_EYES)
    ]
    for index, (name, bits) in enumerate(tensors):
        progress(index / len(tensors))
        weights = widened(bits)
        layer = re.match(r"model\.layers\.(\d+)\.", name)
        parts = _NAMES[name[layer.end() if layer else 0 :].removesuffix(".weight")].split()
        for part, values in zip(parts, np.split(weights, len(parts)), strict=True):
            if part in ("attn_q", "attn_k"):
                heads = config["num_attention_heads" if part == "attn_q" else "num_key_value_heads"]
                values = _interleave_heads(values, heads)
            precision = "F32" if values.ndim == 1 else recipe.quantisation if layer else "Q8_0"
            kind = gguf.GGMLQuantizationType[precision]
            full_name = f"blk.{layer[1]}.{part}.weight" if layer else f"{part}.weight"
            writer.add_tensor(full_name, gguf.quantize(values, kind), raw_dtype=kind)
    save(writer)


def widened(bits: NDArray[np.uint16]) -> NDArray[np.float32]:
    """BF16 is the top half of F32."""
    return (bits.astype(np.uint32) << 16).view(np.float32)


def save(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def tensors_in(source: Path) -> Iterator[tuple[str, NDArray[np.uint16]]]:
    """The safetensors library can't give BF16 to numpy, so its simple layout is read here."""
    for file in sorted(source.glob("*.safetensors")):
        data = np.memmap(file, np.uint8, "r")
        start = 8 + int.from_bytes(data[:8].tobytes(), "little")
        header = json.loads(data[8:start].tobytes())
        header.pop("__metadata__", None)
        for name, entry in header.items():
            if entry["dtype"] != "BF16":
                raise ValueError(f"{name} is {entry['dtype']}, where BF16 was expected")
            first, last = entry["data_offsets"]
            yield name, data[start + first : start + last].view(np.uint16).reshape(entry["shape"])


def _interleave_heads(values: NDArray[Any], heads: int) -> NDArray[Any]:
    """llama.cpp rotates neighbouring rows together; these weights pair each head's two halves."""
    return values.reshape(heads, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)


def _describe_model(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_vocab_size(config["vocab_size"])
    if "logits_scaling" in config:
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _describe_tokenizer(
    writer: gguf.GGUFWriter, source: Path, config: Json, recipe: Recipe
) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    tokens = {index: (t, gguf.TokenType.NORMAL) for t, index in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = added["content"], kind
    rows = [
        tokens.get(i, (f"[PAD{i}]", gguf.TokenType.UNUSED)) for i in range(config["vocab_size"])
    ]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(recipe.pre_tokenizer)
    writer.add_token_list([text for text, _ in rows])
    writer.add_token_types([kind for _, kind in rows])
    special = gguf.SpecialVocab(source, load_merges=True)
    special.add_special_token["bos"] = False
    special.add_to_gguf(writer, quiet=True)
