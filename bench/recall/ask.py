"""Loads histories into a server and collects its answers, through MCP alone."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.data import History, Question
from harness.mcp import Client
from harness.servers import cortex_environment, with_speaker

BATCH = 100


@dataclass(frozen=True)
class Archive:
    """A history that a running server holds."""

    client: Client
    places: dict[str, int]  # of each memory id in the history

    def search(self, question: Question, limit: int) -> list[tuple[int, dict[str, Any]]]:
        """Returns each result with its place in the history."""
        reply = self.client.call("memory_search", query=question.text, now=question.now, limit=limit, explain=True)
        return [(self.places[result["id"]], result) for result in json.loads(reply)["results"]]


@contextmanager
def serve(command: list[str], folder: Path, history: History) -> Iterator[Archive]:
    """Starts the server on the folder's archive, which is loaded on first use and then kept."""
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    kept = folder / "ids.json"
    with Client(list(command), cortex_environment(folder), folder / "log") as client:
        if not kept.exists():
            ids = []
            for first in range(0, len(history.turns), BATCH):
                ids += json.loads(client.call("memory_ingest_batch", items=history.turns[first : first + BATCH]))["ids"]
            kept.write_text(json.dumps(ids))
        while json.loads(client.call("memory_stats"))["embeddings"]["pending"]:
            time.sleep(0.05)
        places: dict[str, int] = {}
        for place, name in enumerate(json.loads(kept.read_text())):
            places.setdefault(name, place)
        yield Archive(client, places)


def as_notes(history: History) -> History:
    """Returns the history as plain notes, with no speaker, conversation or time."""
    return History([{"text": with_speaker(turn)} for turn in history.turns], history.questions)
