"""Reads the corpus files in a peer's own environment."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def texts(name: str) -> list[str]:
    with Path(f"{name}.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


def read(name: str, size: int | None = None) -> tuple[list[str], NDArray[np.float32]]:
    """Returns the first texts of NAME.jsonl and their vectors from NAME.f32."""
    lines = texts(name)
    return lines[:size], np.fromfile(f"{name}.f32", dtype="<f4").reshape(len(lines), -1)[:size]
