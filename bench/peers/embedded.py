"""Reads the corpus files in a peer's own environment."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def read(name: str, size: int | None = None) -> tuple[list[str], NDArray[np.float32]]:
    """Returns the first texts of NAME.jsonl and their vectors from NAME.f32."""
    with Path(f"{name}.jsonl").open(encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    return texts[:size], np.fromfile(f"{name}.f32", dtype="<f4").reshape(len(texts), -1)[:size]
