"""What extraction, wiping and encryption cost. Each is timed in turns with its absence."""

import os
from collections.abc import Callable
from contextlib import ExitStack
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
CALLS, STINT = 600, 20


def _extraction(work: Workspace, extract: bool) -> float:
    """Nothing is extracted from an assistant's turn, so naming every speaker so turns it off."""
    histories = chain(data.locomo(work.data), data.longmemeval(work.data))
    turns = islice((turn for history in histories for turn in history.turns), TURNS)
    with work.scratch() as store:
        corpus.write_lines(store / "turns.jsonl", (turn if extract else {**turn, "speaker": "assistant"} for turn in turns))
        return float(sum(work.drive(store, "batches", store / "turns")["batch"])) / TURNS


def _served(work: Workspace, size: int, call: str, *sides: dict[str, str]) -> list[float]:
    """Returns the median for each side's settings. The servers run together and take short turns."""
    queries, fresh = work.texts("queries"), corpus.read_lines(work.corpus / "fresh.jsonl")

    def ask(server: Cortex, first: int, i: int) -> object:
        return server.save(fresh[first + i]) if call == "save" else server.search(queries[first + i], 10, "default")

    with ExitStack() as stack:
        servers = []
        for settings in sides:
            store = stack.enter_context(work.text_archive(size))
            if "CORTEX_DB_PASSPHRASE" in settings:
                output([work.cortex, "encrypt"], env=cortex_environment(store, **settings))
            servers.append(Cortex(work, store, settings))
            stack.enter_context(servers[-1].client)
            for query in queries[-200:]:
                servers[-1].search(query, 10, "default")
        seconds: list[list[float]] = [[] for _ in servers]
        for first in range(0, CALLS, STINT):
            for server, times in zip(servers, seconds, strict=True):
                times += timed(STINT, partial(ask, server, first))
    return list(map(median, seconds))


def run(work: Workspace, sizes: list[int]) -> Section:
    size = min(sizes, key=lambda size: abs(size - 10_000))
    unwiped, encrypted = {"GODEBUG": "clobberfree=0"}, {"CORTEX_DB_PASSPHRASE": os.urandom(16).hex()}
    pairs: dict[str, Callable[[], list[float]]] = {
        "Extraction: a turn of a batch, embeddings off": lambda: [_extraction(work, False), _extraction(work, True)],
        "Wiping: search": partial(_served, work, size, "search", unwiped, {}),
        "Wiping: save": partial(_served, work, size, "save", unwiped, {}),
        "Encryption: warm search": partial(_served, work, size, "search", {}, encrypted),
    }
    rows = []
    for name, pair in pairs.items():
        rounds = sorted((pair() for _ in range(ROUNDS)), key=lambda times: times[1] / times[0])
        costs = [f"{with_it / without - 1:+.0%}" for without, with_it in rounds]
        rows.append([name, *map(duration, rounds[ROUNDS // 2]), costs[ROUNDS // 2], f"{costs[0]} to {costs[-1]}"])
    return Section(
        "What features cost",
        table(["Feature and work", "Without", "With", "Cost", "In all rounds"], rows),
        f"The middle one of {ROUNDS} rounds. Extraction is timed in the library, on {TURNS:,} real turns. The rest is the median "
        f"of {CALLS} calls over MCP, text in, at {size:,} memories, with the two servers taking turns of {STINT} calls.",
    )
