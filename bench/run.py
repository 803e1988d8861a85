#!/usr/bin/env python3
"""Measure Cortex beside its peers, and print the results as Markdown. See docs/benchmarks.md."""

import argparse
import os
import platform
import re
from collections.abc import Callable
from pathlib import Path
from time import monotonic

from harness import corpus, costs, recall, report, speed, wide
from harness.report import Section
from harness.servers import PEERS
from harness.workspace import Workspace, note, output

SECTIONS = ("recall", "library", "vectors", "servers", "growth", "embedding", "costs", "wide")


def _sizes(text: str) -> list[int]:
    return sorted({int(size) for size in text.split(",")})


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds locomo/, longmemeval/ and madial-bench/")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/cortex-bench", help="default: %(default)s")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS, help="the sections to run")
    parser.add_argument("--sizes", type=_sizes, default="1000,10000,100000,1000000", help="default: %(default)s")
    parser.add_argument("--histories", type=int, help="score only this many of LongMemEval's histories")
    parser.add_argument("--chart", type=Path, help="write an SVG chart of the speed ratios here")
    parser.add_argument("--prepare", action="store_true", help="only install the peers and fill their stores")
    args = parser.parse_args()
    if not 1000 <= args.sizes[0] <= corpus.SIZE:
        parser.error(f"the smallest size must be from 1000 to {corpus.SIZE}")
    return args


def _machine() -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    go = output(["go", "env", "GOVERSION"]).strip()
    return f"Measured on {processor[1] if processor else platform.machine()}, {os.cpu_count()} cores, with {go}.\n"


def main() -> None:
    args = _arguments()
    work = Workspace(args.cache, args.data)
    work.pull_model()
    sizes = [size for size in args.sizes if size <= corpus.SIZE]  # larger ones are for Cortex alone
    if args.prepare:
        for size in sizes:
            for peer in ("original", *(server.name for server in PEERS)):
                work.peer_store(peer, size)
        speed.usearch_graphs(work, max(sizes))
        work.python("onnxruntime")
        return

    sections: dict[str, Callable[[], Section]] = {
        "recall": lambda: recall.run(work, args.histories),
        "library": lambda: speed.library(work, sizes),
        "vectors": lambda: speed.vectors(work, sizes),
        "servers": lambda: speed.servers(work, sizes),
        "growth": lambda: speed.growth(work, args.sizes),
        "embedding": lambda: speed.embedding(work),
        "costs": lambda: costs.run(work, sizes),
        "wide": lambda: wide.run(work, sizes),
    }
    print(_machine())
    bars: dict[str, float] = {}
    for name in args.only:
        start = monotonic()
        section = sections[name]()
        print(section.markdown(), flush=True)
        note(f"{name} took {monotonic() - start:.0f} s")
        bars |= section.bars
    if args.chart and bars:
        args.chart.write_text(report.chart(bars), encoding="utf-8")


if __name__ == "__main__":
    main()
