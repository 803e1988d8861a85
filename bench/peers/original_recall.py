"""original_recall.py FOLDER LIMIT: rank the folder's turns for its questions with the Rust original."""

import json
import sys

from cortex_ai_memory import Cortex

import embedded


def main(folder: str, limit: str) -> None:
    store = Cortex(f"{folder}/memory.db")
    places: dict[str, int] = {}
    for place, (text, vector) in enumerate(zip(*embedded.read(f"{folder}/turns"), strict=True)):
        places.setdefault(store.ingest(text, "chat", embedding=vector.tolist()), place)
    rankings = []
    for text, vector in zip(*embedded.read(f"{folder}/questions"), strict=True):
        # The facts that it extracts come back as results too. They are not held against it.
        results = store.retrieve(text, int(limit), embedding=vector.tolist())
        rankings.append([places[name] for name, _, _ in results if name in places])
    print(json.dumps(rankings))


if __name__ == "__main__":
    main(*sys.argv[1:])
