"""Rewriting a Whisper checkpoint for CTranslate2, whose own converter would need PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

WEIGHTS = "model.safetensors"
COPIED = ("tokenizer.json", "preprocessor_config.json")
NEEDED = ("config.json", "generation_config.json", *COPIED, WEIGHTS)


def convert_whisper(source: Path, target: Path) -> None:
    """Write 8-bit weights into the empty folder ``target``."""
    config, generation = (json.loads((source / name).read_bytes()) for name in NEEDED[:2])
    weights = _Weights(load_file(source / WEIGHTS))
    spec = WhisperSpec(
        *(
            config[f"{side}_{n}"]
            for side in ("encoder", "decoder")
            for n in ("layers", "attention_heads")
        )
    )
    weights.fill_side(spec.encoder, "encoder")
    weights.fill_side(spec.decoder, "decoder")
    for name in ("conv1", "conv2"):
        weights.fill_linear(getattr(spec.encoder, name), f"encoder.{name}")
    embeddings = weights["decoder.embed_tokens.weight"]
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = embeddings

    ids = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)[: len(embeddings)]
    timestamps = [f"<|{step * 0.02:.2f}|>" for step in range(len(embeddings) - len(tokens))]
    spec.register_vocabulary(tokens + timestamps)
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation.get("alignment_heads", [])
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    for name in COPIED:
        shutil.copyfile(source / name, target / name)


class _Weights:
    def __init__(self, tensors: dict[str, Any]) -> None:
        self._tensors = tensors

    def __getitem__(self, name: str) -> Any:
        return self._tensors[f"model.{name}"].astype(np.float32, copy=False)

    def fill_side(self, spec: Any, side: str) -> None:
        spec.position_encodings.encodings = self[f"{side}.embed_positions.weight"]
        self._fill_norm(spec.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(spec.layer):
            at = f"{side}.layers.{number}"
            self._fill_attention(layer.self_attention, f"{at}.self_attn", ["qkv"])
            if side == "decoder":
                self._fill_attention(layer.attention, f"{at}.encoder_attn", ["q", "kv"])
            self.fill_linear(layer.ffn.linear_0, f"{at}.fc1")
            self.fill_linear(layer.ffn.linear_1, f"{at}.fc2")
            self._fill_norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")

    def fill_linear(self, spec: Any, *names: str) -> None:
        """Several names are stacked into one layer. Whisper's keys have no bias."""
        weights = [self[f"{name}.weight"] for name in names]
        biases = [
            np.zeros(len(weight), np.float32) if name.endswith("k_proj") else self[f"{name}.bias"]
            for name, weight in zip(names, weights, strict=True)
        ]
        spec.weight, spec.bias = np.concatenate(weights), np.concatenate(biases)

    def _fill_attention(self, spec: Any, at: str, groups: list[str]) -> None:
        for linear, parts in zip(spec.linear, [*groups, ["out"]], strict=True):
            self.fill_linear(linear, *(f"{at}.{part}_proj" for part in parts))
        self._fill_norm(spec.layer_norm, f"{at}_layer_norm")

    def _fill_norm(self, spec: Any, at: str) -> None:
        spec.gamma, spec.beta = self[f"{at}.weight"], self[f"{at}.bias"]
