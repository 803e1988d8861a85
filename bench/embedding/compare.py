"""Times Cortex's encoder beside ONNX Runtime on the same model, texts and threads, and prints Markdown.

Every doubt favours ONNX Runtime. It is given token ids and does no pooling, while Cortex goes
from text to vector. The cost of its Python binding is subtracted. It runs the published graph
and one fused by its transformer optimiser, in bulk at two batch sizes with the texts sorted by
length, and the fastest counts.
"""

import argparse
import json
import logging
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import onnx
from huggingface_hub import hf_hub_download
from onnxruntime import __version__ as runtime_version  # type: ignore[import-untyped]
from onnxruntime.quantization import quantize_dynamic  # type: ignore[import-untyped]
from onnxruntime.transformers.optimizer import optimize_model  # type: ignore[import-untyped]
from tokenizers import CompiledTokenizer

from sides import AVX2_ONLY, EXPORT_REPO, EXPORTED_MODEL, Cortex, build, inputs, read_texts, reference_tokenizer, session

SINGLE_TEXTS = 25
BULK_TEXTS = 256


@dataclass
class Work:
    name: str
    texts: list[str]
    ids: list[list[int]]
    bulk: bool = False


def workloads(texts: list[str], tokenizer: CompiledTokenizer, side: Cortex) -> list[Work]:
    def encode(text: str) -> list[int]:
        return list(tokenizer.encode(text).ids)

    works = []
    for tokens in (16, 32, 128):
        # Runs of the real words that come to exactly this many tokens.
        runs: list[str] = []
        run = ""
        for word in (word for text in texts for word in text.split()):
            run = f"{run} {word}".strip()
            if (count := len(encode(run))) >= tokens:
                runs, run = runs + [run] * (count == tokens), ""
            if len(runs) == SINGLE_TEXTS:
                break
        works.append(Work(f"{tokens} tokens", runs, [encode(run) for run in runs]))
    # Both sides must see the same tokens, so bulk takes texts that Cortex does not split.
    some = texts[: 16 * BULK_TEXTS]
    whole = [text for text, n in zip(some, side.ask("chunks", some), strict=True) if n == 1][:BULK_TEXTS]
    ids = [encode(text) for text in whole]
    return [*works, Work(f"bulk: {len(whole)} texts, {sum(map(len, ids)):,} tokens", whole, ids, bulk=True)]


def graphs(folder: Path) -> dict[str, list[str]]:
    """Returns the published and the fused graph, by precision."""
    fp32 = hf_hub_download(EXPORT_REPO, "onnx/model.onnx")
    int8 = hf_hub_download(EXPORT_REPO, "onnx/model_quantized.onnx")
    fused, fused_int8 = str(folder / "fused.onnx"), str(folder / "fused-int8.onnx")
    optimize_model(fp32, model_type="bert", opt_level=0).save_model_to_file(fused)
    quantize_dynamic(fused, fused_int8, extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT})
    return {"fp32": [fp32, fused], "int8": [int8, fused_int8]}


def time_call(model: Any, feed: dict[str, Any]) -> float:
    start = time.perf_counter()
    model.run(None, feed)
    return time.perf_counter() - start


def binding_cost(folder: Path) -> float:
    """Returns the time of a call to a graph that does nothing."""
    path = folder / "empty.onnx"
    header = '<ir_version: 8, opset_import: ["" : 14]> empty (int64[a,b] input_ids, int64[a,b] attention_mask, '
    onnx.save(onnx.parser.parse_model(header + "int64[a,b] token_type_ids) => (int64[a,b] y) {y = Identity(input_ids)}"), path)
    model, feed = session(path, 1), inputs([[0] * 16])
    return statistics.median(time_call(model, feed) for _ in range(1000))


def time_runtime(model: Any, work: Work, batch: int, binding: float) -> float:
    ids = sorted(work.ids, key=len)
    feeds = [inputs(ids[i : i + batch]) for i in range(0, len(ids), batch)]
    times = [time_call(model, feed) - binding for feed in feeds]
    return sum(times) if work.bulk else statistics.median(times)


def time_cortex(side: Cortex, work: Work) -> float:
    return float(side.ask("time all", work.texts) if work.bulk else statistics.median(side.ask("time each", work.texts)))


def race(entrants: list[tuple[str, Callable[[], float]]], rounds: int) -> dict[str, float]:
    """Runs the entrants in turn, and returns each name's best round."""
    best: dict[str, float] = {}
    for _ in range(rounds):
        for name, run in entrants:
            time.sleep(0.05)  # The last entrant's threads spin for a while.
            best[name] = min(run(), best.get(name, float("inf")))
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=Path, required=True, help="a file with one JSON string a line")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--threads", type=int, nargs="+", default=sorted({1, os.cpu_count() or 1}))
    args = parser.parse_args()
    os.environ["CORTEX_MODEL"] = EXPORTED_MODEL
    logging.disable(logging.WARNING)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        program = build(folder)
        about = Cortex(program)
        config = json.loads((about.folder / "config.json").read_text())
        width = config["hidden_size"]
        products = config["num_hidden_layers"] * width * (4 * width + 2 * config["intermediate_size"])
        works = workloads(read_texts(args.texts), reference_tokenizer(about.folder), about)
        paths, binding, peak = graphs(folder), binding_cost(folder), about.ask("peak")

        print(f"{about.spec['Name']} on Cortex's {about.kernels} kernels and ONNX Runtime {runtime_version}.")
        print(f"Milliseconds, best of {args.rounds} rounds; a round's figure for single texts is its median.")
        print("Only Cortex can be held to AVX2, so that column does not compare with ONNX Runtime's.")
        if peak:
            print(f"One core peaks at {peak / 1e9:.0f} billion int8 products a second; a token needs {products:,}.")
            if "winograd" in about.kernels:
                print("These kernels trade some of those products for additions, so their share of the peak can pass 100%.")
        print("\n| Work | Threads | Cortex | fp32 | Ratio | int8 | Ratio | Cortex, AVX2 | Share of int8 peak |")
        print("|---|" + "--:|" * 8)
        for threads in args.threads:
            ours = Cortex(program, GOMAXPROCS=str(threads))
            avx2 = Cortex(program, GOMAXPROCS=str(threads), GODEBUG=AVX2_ONLY)
            models = [(kind, session(path, threads)) for kind in paths for path in paths[kind]]
            for work in works:
                entrants: list[tuple[str, Callable[[], float]]] = [
                    (kind, partial(time_runtime, model, work, batch, binding))
                    for kind, model in models
                    for batch in ((4, 32) if work.bulk else (1,))
                ]
                entrants += [("ours", partial(time_cortex, ours, work)), ("avx2", partial(time_cortex, avx2, work))]
                best = race(entrants, args.rounds)
                tokens = sum(map(len, work.ids)) if work.bulk else len(work.ids[0])
                cells = [work.name, str(threads), f"{best['ours'] * 1e3:.2f}"]
                for kind in paths:
                    cells += [f"{best[kind] * 1e3:.2f}", f"{best[kind] / best['ours']:.2f}×"]
                cells.append(f"{best['avx2'] * 1e3:.2f}" if avx2.kernels == "avx2" else "")
                cells.append(f"{tokens * products / best['ours'] / (threads * peak):.0%}" if peak else "")
                print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
