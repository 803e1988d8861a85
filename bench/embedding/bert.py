"""BERT in NumPy and float32, as the reference for a model that has no ONNX export at hand."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from scipy.special import erf, softmax  # type: ignore[import-untyped]


class Bert:
    def __init__(self, folder: Path) -> None:
        self.config = json.loads((folder / "config.json").read_text())
        self.tensors = load_file(folder / "model.safetensors")

    def linear(self, name: str, x: Any) -> Any:
        return x @ self.tensors[f"{name}.weight"].T + self.tensors[f"{name}.bias"]

    def norm(self, name: str, x: Any) -> Any:
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + self.config["layer_norm_eps"])
        return x * self.tensors[f"{name}.LayerNorm.weight"] + self.tensors[f"{name}.LayerNorm.bias"]

    def attention(self, name: str, x: Any) -> Any:
        q, k, v = (
            self.linear(f"{name}.{part}", x).reshape(len(x), self.config["num_attention_heads"], -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        weights = softmax(q @ k.swapaxes(1, 2) / q.shape[-1] ** 0.5, axis=-1)
        return (weights @ v).swapaxes(0, 1).reshape(x.shape)

    def __call__(self, ids: list[int]) -> Any:
        """Returns the last hidden state."""
        words, positions, types = (
            self.tensors[f"embeddings.{kind}_embeddings.weight"] for kind in ("word", "position", "token_type")
        )
        x = self.norm("embeddings", words[ids] + positions[: len(ids)] + types[0])
        for i in range(self.config["num_hidden_layers"]):
            layer = f"encoder.layer.{i}"
            mixed = self.linear(f"{layer}.attention.output.dense", self.attention(f"{layer}.attention.self", x))
            x = self.norm(f"{layer}.attention.output", x + mixed)
            wide = self.linear(f"{layer}.intermediate.dense", x)
            x = self.norm(f"{layer}.output", x + self.linear(f"{layer}.output.dense", wide * (1 + erf(wide / 2**0.5)) / 2))
        return x
