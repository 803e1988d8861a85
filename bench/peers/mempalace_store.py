"""mempalace_store.py FOLDER SIZE: fill a palace as its MCP tool would, with the vectors supplied."""

import sys

import embedded
from mempalace_load import file


def main(folder: str, size: str) -> None:
    texts, vectors = embedded.read("corpus", int(size))
    known = dict(zip(texts, vectors, strict=True))
    file(folder, texts, known.__getitem__)
    print("null")


if __name__ == "__main__":
    main(*sys.argv[1:])
