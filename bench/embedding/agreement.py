"""Checks Cortex's token ids and vectors against Hugging Face's tokenizer and the fp32 model.

Exits with 1 unless, for every text and every kernel set, the ids are equal and the cosine is
at least 0.99. CORTEX_MODEL chooses the model.
"""

import argparse
import base64
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download

from bert import Bert
from sides import AVX2_ONLY, EXPORT_REPO, EXPORTED_MODEL, NO_AVX512, Cortex, build, inputs, read_texts, reference_tokenizer, session


def reference_vectors(side: Cortex, ids: list[list[int]]) -> Any:
    cut = [tokens[:-1][: side.spec["MaxTokens"] - 1] + tokens[-1:] for tokens in ids]
    bert = Bert(side.folder)
    if side.spec["Name"] == EXPORTED_MODEL:
        model = session(hf_hub_download(EXPORT_REPO, "onnx/model.onnx"), threads=1)
        states = [model.run(None, inputs([tokens]))[0][0] for tokens in cut]
        # This is what vouches for bert.py on the other model.
        np.testing.assert_allclose(bert(cut[0]), states[0], atol=1e-4)
    else:
        states = [bert(tokens) for tokens in cut]
    vectors = np.array([state.mean(axis=0) for state in states])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def save(path: Path, texts: list[str], ids: list[list[int]], vectors: Any) -> None:
    """Writes the reference results as the Go tests read them, each vector in eight bits."""
    with path.open("w", encoding="utf-8") as out:
        for text, tokens, vector in zip(texts, ids, vectors, strict=True):
            narrow = np.rint(vector * 127 / np.abs(vector).max()).astype(np.int8)
            record = {"text": text, "ids": tokens, "vector": base64.b64encode(narrow.tobytes()).decode()}
            print(json.dumps(record, separators=(",", ":")), file=out)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=Path, required=True, help="a file with one JSON string a line")
    parser.add_argument("--save", type=Path, help="also write the reference results here")
    args = parser.parse_args()
    texts = read_texts(args.texts)

    with tempfile.TemporaryDirectory() as folder:
        program = build(Path(folder))
        sides = [Cortex(program, GODEBUG=setting) for setting in ("", NO_AVX512, AVX2_ONLY)]
        tokenizer = reference_tokenizer(sides[0].folder)
        ids = [list(tokenizer.encode(text).ids) for text in texts]
        want = reference_vectors(sides[0], ids)
        if args.save:
            save(args.save, texts, ids, want)

        wrong = [text for text, a, b in zip(texts, ids, sides[0].ask("tokens", texts), strict=True) if a != b]
        print(f"{sides[0].spec['Name']}: token ids equal for {len(texts) - len(wrong)} of {len(texts)} texts")
        for text in wrong[:5]:
            print(f"  differs: {text[:100]!a}")
        passed = not wrong
        for kernels, side in {side.kernels: side for side in sides}.items():
            cosines = (np.array(side.ask("vectors", texts)) * want).sum(axis=1)
            print(f"{kernels}: cosine with fp32 has mean {cosines.mean():.5f} and minimum {cosines.min():.5f}")
            passed = passed and cosines.min() >= 0.99
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
