"""original_speed.py FOLDER COUNT CALL...: time the Rust original's library, less its Python binding."""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from statistics import median
from time import perf_counter

from cortex_ai_memory import Cortex

import embedded

BUDGET = 20
"""Seconds after which the timing of a call ends early, once it has a fair sample."""


def timed(count: int, call: Callable[[int], object]) -> list[float]:
    seconds: list[float] = []
    for i in range(count):
        start = perf_counter()
        call(i)
        seconds.append(perf_counter() - start)
        if i >= 100 and sum(seconds[1:]) > BUDGET:
            break
    return seconds


def main(folder: str, count: str, *calls: str) -> None:
    store = Cortex(f"{folder}/memory.db")
    queries, asked = embedded.read("queries", int(count))
    fresh, said = embedded.read("fresh", int(count))
    asked_lists, said_lists = asked.tolist(), said.tolist()

    # With a bad last number, the binding converts every argument and then gives up. That also
    # counts the cost of an exception, which favours the original.
    unusable = [*asked_lists[0][:-1], None]

    def convert_only(i: int) -> None:
        with suppress(TypeError):
            store.retrieve(queries[i], 10, embedding=unusable)

    binding = median(timed(len(queries), convert_only))
    runs: dict[str, tuple[int, Callable[[int], object], float]] = {
        "search": (len(queries), lambda i: store.retrieve(queries[i], 10, embedding=asked_lists[i]), binding),
        "context": (len(queries), lambda _: store.get_context(2000), 0),
        "ingest": (len(fresh), lambda i: store.ingest(fresh[i], "chat", embedding=said_lists[i]), binding),
    }
    print(json.dumps({name: [s - runs[name][2] for s in timed(*runs[name][:2])] for name in calls}))


if __name__ == "__main__":
    main(*sys.argv[1:])
