"""The texts that speed is measured on: distinct sentences and questions of the English sets."""

import json
import random
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from harness import data

SIZE = 100_000
FRESH = 2_000


def write_lines(file: Path, turns: Iterable[data.Turn]) -> None:
    file.write_text("".join(json.dumps(turn) + "\n" for turn in turns), encoding="utf-8")


def read_lines(file: Path) -> list[data.Turn]:
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _sentences(histories: list[data.History]) -> Iterator[data.Turn]:
    seen = set()
    for number, history in enumerate(histories):
        for turn in history.turns:
            for sentence in re.split(r"(?<=[.!?])\s+|\n", turn["text"]):
                sentence = sentence.strip()
                if 20 <= len(sentence) <= 300 and sentence.lower() not in seen:
                    seen.add(sentence.lower())
                    yield {**turn, "text": sentence, "conversation": f"{number}-{turn['conversation']}"}


def write(folder: Path, source: Path) -> None:
    """Writes corpus.jsonl to fill stores with, fresh.jsonl to save, and queries.jsonl to ask."""
    histories = list(chain(data.locomo(source), data.longmemeval(source)))
    sentences = _sentences(histories)
    corpus, fresh = list(islice(sentences, SIZE)), list(islice(sentences, FRESH))
    if len(fresh) < FRESH:
        raise SystemExit(f"{source} holds fewer than {SIZE + FRESH} distinct sentences")
    queries = sorted({question.text for history in histories for question in history.questions})
    random.Random(1).shuffle(queries)
    write_lines(folder / "fresh.jsonl", fresh)
    write_lines(folder / "queries.jsonl", ({"text": query} for query in queries))
    write_lines(folder / "corpus.jsonl", corpus)
