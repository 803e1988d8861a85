"""Prints the tables of docs/ranking.md. Run it in bench/:

    python -m recall signals DATA ARCHIVES -- cortex mcp
    python -m recall notes DATA ARCHIVES -- cortex mcp
    python -m recall unrelated DATA ARCHIVES -- cortex mcp

DATA holds the public sets, as for run.py. ARCHIVES keeps the loaded archives
between runs. The server gets this environment, so CORTEX_NO_EMBEDDINGS=1 and
CORTEX_MODEL apply.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mean

import numpy as np

from harness.data import History
from harness.recall import LIMIT, LOCOMO, LONGMEMEVAL, MADIAL, DataSet
from harness.report import table
from recall import fit
from recall.ask import as_notes, serve

NOTES = replace(LOCOMO, name="LoCoMo as notes", load=lambda data: map(as_notes, LOCOMO.load(data)))


@dataclass(frozen=True)
class Run:
    data: Path
    archives: Path
    server: list[str]
    first: int | None

    def histories(self, data_set: DataSet) -> Iterator[tuple[Path, History]]:
        for number, history in enumerate(islice(data_set.load(self.data), self.first)):
            yield self.archives / f"{data_set.name}-{number}".replace(" ", "-"), history

    def answers(self, *data_sets: DataSet) -> tuple[list[str], list[list[fit.Answer]]]:
        """Returns the names of the signals, and each set's answers."""
        asked = []
        for data_set in data_sets:
            for number, (folder, history) in enumerate(self.histories(data_set)):
                with serve(self.server, folder, history) as archive:
                    asked += [(data_set, number, history, q, archive.search(q, LIMIT)) for q in history.questions]
        signals = sorted({name for *_, hits in asked for _, result in hits for name in result["explain"]})
        sets: dict[DataSet, list[fit.Answer]] = {data_set: [] for data_set in data_sets}
        for data_set, number, history, question, hits in asked:
            found = [place for place, _ in hits]
            amounts = fit.amounts([result for _, result in hits], signals)
            targets = fit.targets(question, history, found)
            score = partial(lambda s, q, h, ranked: s.score(q, ranked, h), data_set, question, history)
            sets[data_set].append(fit.Answer(number % fit.FOLDS, found, amounts, targets, score))
        return signals, list(sets.values())


def as_served(sets: list[list[fit.Answer]]) -> list[str]:
    return [f"{100 * mean(a.score(a.found) for a in answers):.1f}" for answers in sets]


def signals(run: Run) -> str:
    """Refits the weights without each signal in turn, and scores held-out histories."""
    names, sets = run.answers(LOCOMO, LONGMEMEVAL)
    everything = np.ones(len(names))
    full = fit.held_out(sets, everything)
    rows = [["As built", *as_served(sets), ""], ["Held out, all signals", *(f"{s:.1f}" for s in full), ""]]
    factors = fit.fit([a for answers in sets for a in answers], everything)
    for name, used, factor in zip(names, 1 - np.eye(len(names)), factors, strict=True):
        changes = (f"{s - f:+.1f}" for s, f in zip(fit.held_out(sets, used), full, strict=True))
        rows.append([f"without `{name}`", *changes, f"{factor:.2f}"])
    return table(["", LOCOMO.name, LONGMEMEVAL.name, "Fitted weight / built weight"], rows)


def notes(run: Run) -> str:
    """Compares the whole ranking of plain notes with keywords and meaning alone."""
    names, sets = run.answers(NOTES, MADIAL)
    rows = [["As built", *as_served(sets)]]
    for title, kept in (("Keywords", {"keywords"}), ("Keywords and meaning", {"keywords", "meaning", "nearby_meaning"})):
        used = np.array([float(name in kept) for name in names])
        rows.append([f"{title} alone", *(f"{100 * mean(a.score_with(used) for a in s):.1f}" for s in sets)])
    return table(["", NOTES.name, MADIAL.name], rows)


def unrelated(run: Run) -> str:
    """Counts the questions that return nothing, of the unrelated ones and of each archive's own."""
    texts = Path(__file__).with_name("unrelated.txt").read_text(encoding="utf-8").splitlines()
    rows = []
    for folder, history in run.histories(LOCOMO):
        others = [replace(history.questions[0], text=text) for text in texts]
        with serve(run.server, folder, history) as archive:
            empty = (mean(not archive.search(q, 10) for q in questions) for questions in (others, history.questions))
            rows.append([folder.name, *(f"{100 * share:.1f}" for share in empty)])
    return table(["Archive", f"{len(texts)} unrelated questions", "Its own questions"], rows)


def main() -> None:
    reports: dict[str, Callable[[Run], str]] = {"signals": signals, "notes": notes, "unrelated": unrelated}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("report", choices=reports)
    parser.add_argument("data", type=Path)
    parser.add_argument("archives", type=Path)
    parser.add_argument("server", nargs="+", help="the command that serves MCP on stdio")
    parser.add_argument("--first", type=int, help="use only this many histories of each set")
    args = parser.parse_args()
    print(reports[args.report](Run(args.data, args.archives.resolve(), args.server, args.first)))


if __name__ == "__main__":
    main()
