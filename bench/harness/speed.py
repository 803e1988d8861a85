"""Speed and memory beside the peers. Each function makes one section of the report."""

import json
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

from harness import corpus
from harness.report import Section, duration, spread, table, times
from harness.servers import PEERS, Cortex, Server, cortex_environment
from harness.workspace import BENCH, Workspace, cached, output

MILLION = 1_000_000

# The original's hundredth ingest would compare all pairs of its vectors. A round is
# then over in a few milliseconds, too few to even out the machine's drift.
INGESTS, INGEST_ROUNDS = 99, 9

Timings = dict[str, list[float]]


def timed(count: int, call: Callable[[int], object], budget: float = 20, least: int = 100) -> list[float]:
    """Times calls 0 to count-1, or stops after the least once they have taken the budget in seconds."""
    seconds: list[float] = []
    while len(seconds) < count and (len(seconds) < least or sum(seconds) < budget):
        start = perf_counter()
        call(len(seconds))
        seconds.append(perf_counter() - start)
    return seconds


def _in_turns(work: Workspace, size: int, rounds: int, count: int, *calls: str, in_ram: bool = False) -> list[Timings]:
    """Returns Cortex's timings and the original's, pooled over rounds on new copies of their stores."""
    pooled: list[Timings] = [{call: [] for call in calls} for _ in range(2)]
    for _ in range(rounds):
        with work.scratch(work.archive(size), in_ram) as store:
            ours = work.drive(store, "-count", count, "supplied", *calls)
        with work.scratch(work.peer_store("original", size), in_ram) as store:
            theirs = work.peer("original", "original_speed.py", store, count, *calls)
        for call in calls:
            pooled[0][call] += ours[call]
            pooled[1][call] += theirs[call]
    return pooled


def library(work: Workspace, sizes: list[int]) -> Section:
    count = len(work.texts("queries"))
    rows, bars = [], {}
    for size in sizes:
        reads = _in_turns(work, size, 1, count, "search", "context")
        ingests = partial(_in_turns, work, size, INGEST_ROUNDS, INGESTS, "ingest")
        for name, call, (ours, theirs) in (
            ("search", "search", reads),
            ("context", "context", reads),
            ("ingest, disk (only Cortex syncs)", "ingest", ingests()),
            ("ingest, RAM disk", "ingest", ingests(in_ram=True)),
        ):
            ratio = median(theirs[call]) / median(ours[call])
            firsts = [duration(ours[call][0]), duration(theirs[call][0])] if call == "search" else ["", ""]
            rows.append([name, f"{size:,}", spread(ours[call]), spread(theirs[call]), times(ratio), *firsts])
            if size == max(sizes):
                bars[f"{name}: Rust original, {size:,}"] = ratio
    header = ["Work", "Memories", "Cortex", "Rust original", "Times as fast", "First call: Cortex", "Original"]
    return Section(
        "Library, vectors supplied",
        table(header, sorted(rows, key=lambda row: row[0], reverse=True)),
        f"p50 / p99 of up to {count} calls, beside cortex-ai-memory {work.version('original', 'cortex-ai-memory')} less "
        "the cost of its Python binding. Search returns 10 results; context has no query and 2,000 tokens. Cortex syncs "
        "every commit to the disk and the original does not, so only the RAM disk gives them the same durability. "
        f"Ingest is the same {INGESTS} texts in {INGEST_ROUNDS} alternating rounds, which spares the original its every hundredth "
        "ingest: that one compares all pairs of its vectors.",
        bars,
    )


def usearch_graphs(work: Workspace, size: int) -> Path:
    build = partial(work.peer, "original", "usearch_speed.py")
    return cached(work.folder / "stores" / f"usearch-{size}", lambda folder: build(folder, size))


def vectors(work: Workspace, sizes: list[int]) -> Section:
    size = max(sizes)
    ours = work.drive(work.archive(size), "nearest")
    with work.scratch() as folder:
        (folder / "found").write_text(json.dumps(ours["found"]))
        result = work.peer("original", "usearch_speed.py", usearch_graphs(work, size), size, folder / "found")
    rows = [["Cortex", f"{result['our recall']:.3f}", spread(ours["seconds"]), ""]]
    ratios = []
    for graph in result["usearch"]:
        ratio = median(graph["seconds"]) / median(ours["seconds"])
        ratios += [ratio] if graph["recall"] >= 0.98 else []
        name = f"usearch {graph['type']}, expansion {graph['expansion']}"
        rows.append([name, f"{graph['recall']:.3f}", spread(graph["seconds"]), times(ratio)])
    return Section(
        f"Vector top 10 at {size:,}",
        table(["Index", "Recall", "p50 / p99", "Cortex is times as fast"], rows),
        f"One thread, warm. Recall is against exact float32 search. usearch {work.version('original', 'usearch')} has its "
        "default graph and the smallest expansion that reaches 0.98, if any does, less the cost of its Python binding. "
        "Cortex's time includes a read transaction.",
        {f"vector top 10: usearch, {size:,}": min(ratios)} if ratios else {},
    )


def _serve(work: Workspace, start: Callable[[Path], Server], store: Path) -> Timings:
    queries, fresh = work.texts("queries"), corpus.read_lines(work.corpus / "fresh.jsonl")
    starts = []
    for query in queries[-4:]:
        began = perf_counter()
        server = start(store)
        with server.client:
            server.search(query, 10, server.modes[0])
            starts.append(perf_counter() - began)
    server = start(store)
    with server.client:
        server.search(queries[-1], 10, server.modes[0])
        return {
            "start to first answer": starts[1:],  # the first fills the system's file cache
            "search": timed(len(queries) - 4, lambda i: server.search(queries[i], 10, server.modes[0]), budget=5),
            "save": timed(500, lambda i: server.save(fresh[i]), budget=5),
            "peak memory": [server.client.peak_megabytes()],
        }


def servers(work: Workspace, sizes: list[int]) -> Section:
    rows, bars = [], {}
    for size in sizes:
        systems: list[tuple[Callable[[Path], Server], AbstractContextManager[Path]]] = [
            (partial(Cortex, work), work.text_archive(size)),
            *((partial(peer, work), work.scratch(work.peer_store(peer.name, size))) for peer in PEERS),
        ]
        results = []
        for start, copy in systems:
            with copy as store:
                results.append(_serve(work, start, store))
        for name, ours in results[0].items():
            ratio = min(median(result[name]) for result in results[1:]) / median(ours)
            cells = [
                f"{r[name][0]:.0f} MB" if name == "peak memory" else spread(r[name]) if len(ours) > 3 else duration(median(r[name]))
                for r in results
            ]
            rows.append([name, f"{size:,}", *cells, times(ratio)])
            if size == max(sizes):
                bars[f"MCP {name}: best Python server, {size:,}"] = ratio
    names = [f"{peer.name} {work.version(peer.name, peer.name)}" for peer in PEERS]
    return Section(
        "MCP servers, text in",
        table(["Work", "Memories", "Cortex", *names, "Times better than the best"], sorted(rows, key=lambda row: row[0])),
        "p50 / p99 of 100 calls or more, as the client sees them, and the median of three starts. All three embed with "
        "all-MiniLM-L6-v2 and keep their default threads; the peers use ONNX Runtime. Peak memory is resident, after the "
        "searches and saves, and includes the model.",
        bars,
    )


def _cold(work: Workspace, store: Path) -> Timings:
    queries = work.texts("queries")
    run = partial(output, env=cortex_environment(store), cwd=store)

    def hook(i: int) -> None:
        event = {"hook_event_name": "UserPromptSubmit", "session_id": str(i), "cwd": str(store), "prompt": queries[i]}
        run([work.cortex, "hook"], input=json.dumps(event))

    return {
        "cold `cortex search`": timed(100, lambda i: run([work.cortex, "search", queries[i]])),
        "cold prompt hook": timed(100, hook),
    }


def growth(work: Workspace, sizes: list[int]) -> Section:
    """Cortex alone: how its times grow with the archive."""
    results: dict[str, dict[int, list[float]]] = {}
    for size in sizes:
        with work.text_archive(size) as store:
            measured = work.drive(store, "-count", len(work.texts("queries")), "operations", "search") | _cold(work, store)
        measured["ingest in batches, a memory"] = [s / 1000 for s in work.batch_seconds(size)]
        for name, seconds in measured.items():
            results.setdefault("warm library search, text in" if name == "search" else name, {})[size] = seconds
    pairs = [(large, small) for large, small in ((100_000, 1000), (MILLION, 100_000)) if {large, small} <= set(sizes)]
    rows = [
        [name, *map(spread, by_size.values()), *(times(median(by_size[a]) / median(by_size[b])) for a, b in pairs)]
        for name, by_size in results.items()
    ]
    return Section(
        "Growth",
        table(["Work", *(f"{size:,}" for size in sizes), *(f"{a:,} over {b:,}" for a, b in pairs)], rows),
        "p50 / p99. A cold call is a new process, with the files in the system's cache. Past the first "
        f"{corpus.SIZE:,}, a memory joins the halves of two sentences and has the sum of their vectors.",
    )


def embedding(work: Workspace) -> Section:
    with work.scratch() as folder:
        texts = folder / "texts.jsonl"
        texts.write_text("".join(json.dumps(text) + "\n" for text in work.texts("fresh")))
        command = [work.python("onnxruntime"), BENCH / "embedding/compare.py", "--texts", texts]
        return Section("Embedding", output(command, cwd=BENCH.parent))
