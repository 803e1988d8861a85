"""mcp_memory_service_load.py FOLDER: store the folder's turns as the MCP tool would, in one write, and print their ids."""

import asyncio
import json
import sys
from functools import partial
from types import SimpleNamespace

import onnxruntime
from mcp_memory_service.models.memory import Memory
from mcp_memory_service.storage.sqlite_vec import SqliteVecMemoryStorage
from mcp_memory_service.utils.hashing import generate_content_hash

import embedded


async def main(folder: str) -> None:
    # Several loaders run at once, and idle threads of the runtime spin.
    one_thread = onnxruntime.SessionOptions()
    one_thread.intra_op_num_threads = 1
    onnxruntime.InferenceSession = partial(onnxruntime.InferenceSession, sess_options=one_thread)

    storage = SqliteVecMemoryStorage(f"{folder}/memory.db")
    await storage.initialize()
    model = storage.embedding_model
    model._tokenizer.no_padding()  # padding is masked, so it only costs time
    storage.embedding_model = SimpleNamespace(encode=lambda batch, **_: [model.encode(text)[0] for text in batch])
    memories = [
        Memory(content=text, content_hash=generate_content_hash(text), memory_type="note")
        for text in embedded.texts(f"{folder}/turns")
    ]
    for stored, reason in await storage.store_batch(memories):
        assert stored or "duplicate" in reason.lower(), reason
    await storage.close()
    print(json.dumps([memory.content_hash for memory in memories]))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
