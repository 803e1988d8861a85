"""mempalace_load.py FOLDER: file the folder's turns as the MCP tool would, in one write, and print their ids."""

import json
import os
import sys
from collections.abc import Callable
from datetime import UTC, datetime

from mempalace.config import MempalaceConfig
from mempalace.embedding import get_embedding_function
from mempalace.ids import make_drawer_id_from_content
from mempalace.palace import get_collection

import embedded

BATCH = 1000


def drawer_id(text: str) -> str:
    return str(make_drawer_id_from_content("bench", "chat", text))


def file(folder: str, texts: list[str], embed: Callable[[str], object]) -> None:
    """A text longer than a drawer becomes several, which name it as their parent."""
    size = MempalaceConfig().chunk_size
    common = {"wing": "bench", "room": "chat", "source_file": "", "added_by": "mcp", "filed_at": datetime.now(UTC).isoformat()}
    drawers = []
    for text in dict.fromkeys(texts):
        name = drawer_id(text)
        if len(text) <= size:
            drawers.append((name, text, {**common, "chunk_index": 0}))
            continue
        for n, start in enumerate(range(0, len(text), size)):
            fields = {**common, "chunk_index": n, "parent_drawer_id": name}
            drawers.append((f"{name}_chunk_{n:06d}", text[start : start + size], fields))
    palace = get_collection(f"{folder}/palace")
    for first in range(0, len(drawers), BATCH):
        ids, documents, metadatas = map(list, zip(*drawers[first : first + BATCH], strict=True))
        palace.upsert(ids=ids, documents=documents, metadatas=metadatas, embeddings=[embed(text) for text in documents])
    assert palace.count() == len(drawers)


def main(folder: str) -> None:
    texts = embedded.texts(f"{folder}/turns")
    os.environ["MEMPALACE_EMBEDDING_THREADS"] = "1"  # several loaders run at once
    model = get_embedding_function()
    model.tokenizer.no_padding()  # padding is masked, so it only costs time
    file(folder, texts, lambda text: model([text])[0])
    print(json.dumps([drawer_id(text) for text in texts]))


if __name__ == "__main__":
    main(*sys.argv[1:])
