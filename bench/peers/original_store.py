"""original_store.py FOLDER SIZE: fill a store of the Rust original."""

import sys

from cortex_ai_memory import Cortex

import embedded


def main(folder: str, size: str) -> None:
    store = Cortex(f"{folder}/memory.db")
    for text, vector in zip(*embedded.read("corpus", int(size)), strict=True):
        store.ingest(text, "chat", embedding=vector.tolist())
    print("null")


if __name__ == "__main__":
    main(*sys.argv[1:])
