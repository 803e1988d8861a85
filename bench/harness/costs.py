"""What extraction, wiping and encryption cost. Each is timed in turns with its absence."""

import os
from collections.abc import Callable
from functools import partial
from itertools import chain, islice
from statistics import median

from harness import corpus, data
from harness.report import Section, duration, table
from harness.servers import Cortex, cortex_environment
from harness.speed import timed
from harness.workspace import Workspace, output

ROUNDS = 5
TURNS = 20_000


def _extraction(work: Workspace, extract: bool) -> float:
    """Nothing is extracted from an assistant's turn, so naming every speaker so turns it off."""
    histories = chain(data.locomo(work.data), data.longmemeval(work.data))
    turns = islice((turn for history in histories for turn in history.turns), TURNS)
    with work.scratch() as store:
        corpus.write_lines(store / "turns.jsonl", (turn if extract else {**turn, "speaker": "assistant"} for turn in turns))
        return float(sum(work.drive(store, "batches", store / "turns")["batch"])) / TURNS


def _served(work: Workspace, size: int, call: str, settings: dict[str, str]) -> float:
    queries, fresh = work.texts("queries"), corpus.read_lines(work.corpus / "fresh.jsonl")
    with work.text_archive(size) as store:
        if "CORTEX_DB_PASSPHRASE" in settings:
            output([work.cortex, "encrypt"], env=cortex_environment(store, **settings))
        server = Cortex(work, store, settings)
        with server.client:
            calls: dict[str, Callable[[int], object]] = {
                "search": lambda i: server.search(queries[i], 10, "default"),
                "save": lambda i: server.save(fresh[i]),
            }
            timed(200, lambda i: server.search(queries[-1 - i], 10, "default"))
            return median(timed(400, calls[call]))


def run(work: Workspace, sizes: list[int]) -> Section:
    size = min(sizes, key=lambda size: abs(size - 10_000))
    served = partial(_served, work, size)
    unwiped, encrypted = {"GODEBUG": "clobberfree=0"}, {"CORTEX_DB_PASSPHRASE": os.urandom(16).hex()}
    pairs: dict[str, tuple[Callable[[], float], Callable[[], float]]] = {
        "Extraction: a turn of a batch, embeddings off": (partial(_extraction, work, False), partial(_extraction, work, True)),
        "Wiping: search": (partial(served, "search", unwiped), partial(served, "search", {})),
        "Wiping: save": (partial(served, "save", unwiped), partial(served, "save", {})),
        "Encryption: warm search": (partial(served, "search", {}), partial(served, "search", encrypted)),
    }
    rows = []
    for name, (without, with_it) in pairs.items():
        base, cost = map(min, zip(*((without(), with_it()) for _ in range(ROUNDS)), strict=True))
        rows.append([name, duration(base), duration(cost), f"{cost / base - 1:+.0%}"])
    return Section(
        "What features cost",
        table(["Feature and work", "Without", "With", "Cost"], rows),
        f"Best of {ROUNDS} rounds. Extraction is timed in the library, on {TURNS:,} real turns. "
        f"The rest is the median of 400 calls over MCP, text in, at {size:,} memories.",
    )
