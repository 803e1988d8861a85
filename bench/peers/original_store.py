"""original_store.py FOLDER SIZE: fill a store of the Rust original.

At every hundredth ingest the original compares all pairs of its vectors, so that
filling one store directly takes cubic time. It fills stores of 99 instead, and
their rows are copied into one.
"""

import sys
import tempfile
from contextlib import closing

import apsw  # its SQLite is new enough for the original's full-text index
from cortex_ai_memory import Cortex

import embedded

PART = 99


def main(folder: str, size: str) -> None:
    texts, vectors = embedded.read("corpus", int(size))
    Cortex(f"{folder}/memory.db")
    with closing(apsw.Connection(f"{folder}/memory.db")) as whole:
        for first in range(0, len(texts), PART):
            with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
                part = Cortex(f"{scratch}/part.db")
                for text, vector in zip(texts[first : first + PART], vectors[first : first + PART], strict=True):
                    part.ingest(text, "chat", embedding=vector.tolist())
                del part
                whole.execute("ATTACH ? AS part", (f"{scratch}/part.db",))
                whole.execute("INSERT INTO memories SELECT * FROM part.memories; INSERT INTO links SELECT * FROM part.links; DETACH part")
    print("null")


if __name__ == "__main__":
    main(*sys.argv[1:])
