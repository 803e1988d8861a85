"""Recall of Cortex and the peers on the same files."""

import json
import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mean

from harness import corpus, data
from harness.data import History, Question
from harness.report import Section, table
from harness.servers import PEERS, Cortex, MemoryService, MemPalace, Server, with_speaker
from harness.workspace import Workspace, cached

LIMIT = 100

Rankings = dict[str, list[list[int]]]
"""For each way to search and each question, the places in the history that were found."""


@dataclass(frozen=True)
class DataSet:
    name: str
    measure: str
    load: Callable[[Path], Iterator[History]]
    score: Callable[[Question, list[int], History], float]


LOCOMO = DataSet("LoCoMo", "turn_fraction@10", data.locomo, lambda q, found, _: data.turn_fraction(q, found, 10))
LONGMEMEVAL = DataSet(
    "LongMemEval", "session_all@5", data.longmemeval, lambda q, found, h: data.session_all(q, found, h.turns, 5)
)
MADIAL = DataSet("MADial-Bench Chinese", "share in the top 5", data.madial, lambda q, found, _: data.turn_fraction(q, found, 5))


def _ask(server: Server, ids: list[str], history: History) -> Rankings:
    places: dict[str, int] = {}
    for place, name in enumerate(ids):
        places.setdefault(name, place)
    return {
        mode: [list(dict.fromkeys(places[name] for name in server.search(q.text, LIMIT, mode, q.now))) for q in history.questions]
        for mode in server.modes
    }


def _cortex(work: Workspace, settings: dict[str, str], store: Path, history: History) -> Rankings:
    server = Cortex(work, store, settings)
    with server.client:
        return _ask(server, server.load(history.turns), history)


def _write_turns(store: Path, history: History) -> None:
    corpus.write_lines(store / "turns.jsonl", ({"text": with_speaker(turn)} for turn in history.turns))


def _python_server(work: Workspace, peer: type[MemPalace | MemoryService], store: Path, history: History) -> Rankings:
    """Their tools take one memory a call, which would need hours, so a script fills the store."""
    _write_turns(store, history)
    ids = work.peer(peer.name, peer.name.replace("-", "_") + "_load.py", store)
    server = peer(work, store)
    with server.client:
        return _ask(server, ids, history)


def _original(work: Workspace, store: Path, history: History) -> Rankings:
    _write_turns(store, history)
    corpus.write_lines(store / "questions.jsonl", ({"text": q.text} for q in history.questions))
    work.embed(store / "turns")
    work.embed(store / "questions")
    return {"default": work.peer("original", "original_recall.py", store, LIMIT)}


def _fts5(_: Path, history: History) -> Rankings:
    """BM25 over stems, or over trigrams where the questions are Chinese."""
    chinese = bool(re.search("[\u4e00-\u9fff]", history.questions[0].text))
    found = []
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE t USING fts5(text, tokenize='{'trigram' if chinese else 'porter'}')")
        db.executemany("INSERT INTO t (rowid, text) VALUES (?, ?)", enumerate(map(with_speaker, history.turns)))
        for question in history.questions:
            terms = set(re.findall(r"(?=(\w{3}))" if chinese else r"\w+", question.text.lower()))
            match = " OR ".join(f'"{term}"' for term in sorted(terms))
            rows = db.execute("SELECT rowid FROM t WHERE t MATCH ? ORDER BY rank LIMIT ?", (match, LIMIT))
            found.append([row for (row,) in rows])
    return {"default": found}


Ranker = Callable[[Path, History], Rankings]


def _scores(work: Workspace, folder: Path, ranker: Ranker, data_set: DataSet, histories: list[History]) -> dict[str, float]:
    """Returns the mean score of each way to search. Each history's rankings are kept in the folder."""

    def fill(history: History, into: Path) -> None:
        with work.scratch() as store:
            (into / "rankings.json").write_text(json.dumps(ranker(store, history)))

    def rank(number: int) -> Path:
        return cached(folder / f"{data_set.load.__name__}-{number}", partial(fill, histories[number]))

    kept = [rank(0)]  # alone, since it may have to install the peer
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        kept += pool.map(rank, range(1, len(histories)))
    scores: dict[str, list[float]] = {}
    for history, ranked in zip(histories, kept, strict=True):
        for mode, rankings in json.loads((ranked / "rankings.json").read_text()).items():
            for question, found in zip(history.questions, rankings, strict=True):
                scores.setdefault(mode, []).append(data_set.score(question, found, history))
    return {mode: 100 * mean(values) for mode, values in scores.items()}


def run(work: Workspace, long_histories: int | None) -> Section:
    systems: list[tuple[str, Path, Ranker]] = []
    for name, settings in (
        ("Cortex", {}),
        ("Cortex, keywords only", {"CORTEX_NO_EMBEDDINGS": "1"}),
        ("Cortex, multilingual model", {"CORTEX_MODEL": "multilingual"}),
    ):
        systems.append((name, work.of_this_build / name, partial(_cortex, work, settings)))
    work.pull_model("multilingual")
    kept = work.folder / "recall"
    systems += [(peer.name, kept / peer.name, partial(_python_server, work, peer)) for peer in PEERS]
    systems.append(("cortex-ai-memory", kept / "original", partial(_original, work)))
    systems.append(("SQLite FTS5", kept / "fts5", _fts5))

    header = ["System"]
    rows: dict[str, list[str]] = {}
    for data_set, first in ((LOCOMO, None), (MADIAL, None), (LONGMEMEVAL, long_histories)):
        histories = list(islice(data_set.load(work.data), first))
        questions = sum(len(history.questions) for history in histories)
        header.append(f"{data_set.name}, {data_set.measure} ({questions} questions)")
        for name, folder, ranker in systems:
            if "multilingual" in name and data_set is not MADIAL:
                rows.setdefault(name, []).append("")
                continue
            for mode, score in _scores(work, folder, ranker, data_set, histories).items():
                rows.setdefault(name if mode == "default" else f"{name}, {mode}", []).append(f"{score:.1f}")
    return Section(
        "Recall",
        table(header, [[name, *cells] for name, cells in rows.items()]),
        "Percentages. The servers are asked over MCP; a peer's default way to search is its first row. "
        "The Python servers' stores are filled in one write by their own libraries and models. "
        "Systems with no field for the speaker get it before the text. cortex-ai-memory's Python package has no "
        "embedder, so it is given all-MiniLM-L6-v2 vectors. FTS5 uses Porter stems with no stop words, or trigrams for Chinese.",
    )
