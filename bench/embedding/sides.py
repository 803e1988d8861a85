"""The two sides of every comparison: Cortex's encoder, and the reference tools."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from tokenizers import CompiledTokenizer, Tokenizer

# The published ONNX export of the default model.
EXPORTED_MODEL = "all-MiniLM-L6-v2"
EXPORT_REPO = f"Xenova/{EXPORTED_MODEL}"

# The settings that make Cortex fall back to slower kernels on x86.
NO_AVX512 = "cpu.avx512f=off"
AVX2_ONLY = NO_AVX512 + ",cpu.avxvnni=off"


def read_texts(path: Path) -> list[str]:
    """Reads a file that holds one JSON string a line."""
    with path.open(encoding="utf-8-sig") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def build(folder: Path) -> Path:
    """Builds main.go, and returns the program."""
    program = folder / "embedding"
    subprocess.run(["go", "build", "-o", program, "."], cwd=Path(__file__).parent, check=True)
    return program


class Cortex:
    """A running main.go. It exits when its input closes."""

    def __init__(self, program: Path, **environment: str) -> None:
        self.process = subprocess.Popen(
            [program], env=os.environ | environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        about = self.ask("describe")
        self.spec: dict[str, Any] = about["spec"]
        self.folder = Path(about["folder"])
        self.kernels: str = about["kernels"]

    def ask(self, do: str, texts: list[str] | None = None) -> Any:
        assert self.process.stdin and self.process.stdout
        print(json.dumps({"do": do, "texts": texts}), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


def reference_tokenizer(folder: Path) -> CompiledTokenizer:
    tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
    tokenizer.padding = None
    tokenizer.truncation = None
    return tokenizer.compile()


def session(path: str | Path, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


def inputs(batch: list[list[int]]) -> dict[str, Any]:
    """Pads token ids into the inputs of an exported BERT."""
    ids = np.zeros((len(batch), max(map(len, batch))), np.int64)
    mask = np.zeros_like(ids)
    for row, tokens in enumerate(batch):
        ids[row, : len(tokens)] = tokens
        mask[row, : len(tokens)] = 1
    return {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
