"""mcp_memory_service_store.py FOLDER SIZE: fill its SQLite store, with the vectors supplied."""

import asyncio
import sys
from types import SimpleNamespace

from mcp_memory_service.models.memory import Memory
from mcp_memory_service.storage.sqlite_vec import SqliteVecMemoryStorage
from mcp_memory_service.utils.hashing import generate_content_hash

import embedded

BATCH = 1000


async def main(folder: str, size: str) -> None:
    storage = SqliteVecMemoryStorage(f"{folder}/memory.db")
    await storage.initialize()
    texts, vectors = embedded.read("corpus", int(size))
    known = dict(zip(texts, vectors, strict=True))
    storage.embedding_model = SimpleNamespace(encode=lambda batch, **_: [known[text] for text in batch])
    for first in range(0, len(texts), BATCH):
        batch = [Memory(content=text, content_hash=generate_content_hash(text)) for text in texts[first : first + BATCH]]
        assert all(stored for stored, _ in await storage.store_batch(batch))
    await storage.close()
    print("null")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
