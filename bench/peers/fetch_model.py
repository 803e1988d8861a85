"""fetch_model.py MODEL HOME: put the ONNX model where both Python servers look for it."""

import shutil
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download

FILES = ["onnx/model.onnx", "config.json", "special_tokens_map.json", "tokenizer_config.json", "tokenizer.json", "vocab.txt"]


def main(model: str, home: str) -> None:
    for owner in ("chroma", "mcp_memory"):
        folder = Path(home, ".cache", owner, "onnx_models", model, "onnx")
        folder.mkdir(parents=True)
        for name in FILES:
            shutil.copy(hf_hub_download(f"Xenova/{model}", name), folder / Path(name).name)


if __name__ == "__main__":
    main(*sys.argv[1:])
