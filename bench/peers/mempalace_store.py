"""mempalace_store.py FOLDER SIZE: fill a palace as its MCP tool would, with the vectors supplied."""

import sys
from datetime import UTC, datetime

from mempalace.ids import make_drawer_id_from_content
from mempalace.palace import get_collection

import embedded

BATCH = 1000


def main(folder: str, size: str) -> None:
    drawers = get_collection(f"{folder}/palace")
    texts, vectors = embedded.read("corpus", int(size))
    now = datetime.now(UTC).isoformat()
    fields = {"wing": "bench", "room": "chat", "source_file": "", "added_by": "mcp", "filed_at": now, "chunk_index": 0}
    for first in range(0, len(texts), BATCH):
        batch = texts[first : first + BATCH]
        drawers.upsert(
            ids=[make_drawer_id_from_content("bench", "chat", text) for text in batch],
            documents=batch,
            metadatas=[fields] * len(batch),
            embeddings=vectors[first : first + BATCH].tolist(),
        )
    assert drawers.count() == len(texts)
    print("null")


if __name__ == "__main__":
    main(*sys.argv[1:])
