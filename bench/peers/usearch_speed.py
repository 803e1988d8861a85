"""usearch_speed.py FOLDER SIZE [FOUND]: build usearch's graphs, or time them at a recall of 0.98.

FOUND is a JSON file of Cortex's answers, to be scored against the same exact ones.
"""

import json
import sys
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
from usearch.index import Index

import embedded

K = 10
RECALL = 0.98
TYPES = ("f32", "f16", "i8")
EXPANSIONS = (16, 24, 32, 40, 48, 64, 80, 96, 128, 160, 192, 256, 384, 512)


def build(folder: str, vectors: Any) -> None:
    for dtype in TYPES:
        graph = Index(ndim=vectors.shape[1], metric="cos", dtype=dtype)
        graph.add(np.arange(len(vectors)), vectors)
        graph.save(f"{folder}/{dtype}")


def search_all(graph: Any, queries: Any) -> tuple[list[list[int]], list[float]]:
    found, seconds = [], []
    for query in queries:
        start = perf_counter()
        matches = graph.search(query, K, threads=1)
        seconds.append(perf_counter() - start)
        found.append(matches.keys.tolist())
    return found, seconds


def compare(folder: str, vectors: Any, ours: list[list[int]]) -> dict[str, Any]:
    _, queries = embedded.read("queries")
    exact = [set(np.argpartition(-scores, K)[:K].tolist()) for scores in queries @ vectors.T]

    def recall(found: list[list[int]]) -> float:
        return sum(len(want & set(got)) for want, got in zip(exact, found, strict=True)) / K / len(exact)

    results = []
    for dtype in TYPES:
        # A graph of K vectors leaves little but the binding's own cost.
        tiny = Index(ndim=vectors.shape[1], metric="cos", dtype=dtype)
        tiny.add(np.arange(K), vectors[:K])
        binding = median(search_all(tiny, queries)[1])
        graph: Any = Index.restore(f"{folder}/{dtype}")
        for expansion in EXPANSIONS:
            graph.expansion_search = expansion
            if (reached := recall(search_all(graph, queries)[0])) >= RECALL:
                break
        seconds = [s - binding for s in search_all(graph, queries)[1]]
        results.append({"type": dtype, "expansion": expansion, "recall": reached, "seconds": seconds})
    return {"usearch": results, "our recall": recall(ours)}


def main(folder: str, size: str, found: str = "") -> None:
    _, vectors = embedded.read("corpus", int(size))
    if found:
        print(json.dumps(compare(folder, vectors, json.loads(Path(found).read_text()))))
    else:
        build(folder, vectors)
        print("null")


if __name__ == "__main__":
    main(*sys.argv[1:])
