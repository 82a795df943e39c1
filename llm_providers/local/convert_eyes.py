"""Converts SmolVLM's picture encoder from safetensors to the GGUF file that llama.cpp loads."""

import json
import re
from pathlib import Path

import gguf
import numpy as np

from llm_providers.local.convert import OF_THE_EYES, save, tensors_in, widened

_NAMES = {
    "modality_projection.proj": "mm.model.fc",
    "embeddings.patch_embedding": "v.patch_embd",
    "embeddings.position_embedding": "v.position_embd",
    "post_layernorm": "v.post_ln",
    "layer_norm1": "ln1",
    "layer_norm2": "ln2",
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.out_proj": "attn_out",
    "mlp.fc1": "ffn_up",
    "mlp.fc2": "ffn_down",
}
_TENSOR = re.compile(r"model\.\w+\.(?:encoder\.layers\.(\d+)\.)?(.+)\.(weight|bias)")
_TILES_ACROSS = 2  # the model was trained on four, which take a CPU three times as long


def convert_eyes(source: Path, target: Path) -> None:
    """Writes nothing for a model that has none."""
    config = json.loads((source / "config.json").read_bytes())
    if not (vision := config.get("vision_config")):
        return
    writer = gguf.GGUFWriter(target, "clip")
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type("idefics3")
    writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
    writer.add_vision_projector_scale_factor(config["scale_factor"])
    writer.add_vision_image_size(vision["image_size"])
    writer.add_vision_preproc_image_size(_TILES_ACROSS * vision["image_size"])
    writer.add_vision_patch_size(vision["patch_size"])
    writer.add_vision_embedding_length(vision["hidden_size"])
    writer.add_vision_feed_forward_length(vision["intermediate_size"])
    writer.add_vision_block_count(vision["num_hidden_layers"])
    writer.add_vision_head_count(vision["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(vision["layer_norm_eps"])
    writer.add_vision_image_mean([0.5] * 3)
    writer.add_vision_image_std([0.5] * 3)
    writer.add_vision_use_gelu(True)
    for name, bits in tensors_in(source):
        if name.startswith(OF_THE_EYES) and (found := _TENSOR.fullmatch(name)):
            layer, part, kind = found.groups()
            weights = widened(bits)
            is_exact = weights.ndim == 1 or part.startswith("embeddings")
            full_name = f"v.blk.{layer}.{_NAMES[part]}" if layer else _NAMES[part]
            values = weights if is_exact else weights.astype(np.float16)
            writer.add_tensor(f"{full_name}.{kind}", values)
    save(writer)
