"""Cortex and the two Python servers, behind one interface: text in over MCP."""

import json
import os
import re
import time
from abc import ABC, abstractmethod
from pathlib import Path

from harness.data import Turn
from harness.mcp import Client
from harness.workspace import Workspace


def with_speaker(turn: Turn) -> str:
    """The peers have no field for a speaker, so they get it in the text."""
    return f"{turn['speaker']}: {turn['text']}" if "speaker" in turn else turn["text"]


class Server(ABC):
    name: str
    modes: tuple[str, ...] = ("default",)
    """Its ways to search, the default first."""

    client: Client

    @abstractmethod
    def save(self, turn: Turn) -> str:
        """Returns the id of the new memory."""

    @abstractmethod
    def search(self, query: str, limit: int, mode: str, now: str | None = None) -> list[str]:
        """Returns ids, best first."""


def cortex_environment(store: Path, **settings: str) -> dict[str, str]:
    return {**os.environ, "CORTEX_DB_PATH": str(store / "archive.db"), "CORTEX_NO_KEYCHAIN": "1", **settings}


class Cortex(Server):
    name = "Cortex"

    def __init__(self, work: Workspace, store: Path, settings: dict[str, str] | None = None) -> None:
        self.client = Client([work.cortex, "mcp"], cortex_environment(store, **settings or {}), store / "log")

    def save(self, turn: Turn) -> str:
        return str(json.loads(self.client.call("memory_ingest", **turn))["id"])

    def search(self, query: str, limit: int, mode: str, now: str | None = None) -> list[str]:
        reply = self.client.call("memory_search", query=query, limit=limit, **({"now": now} if now else {}))
        return [result["id"] for result in json.loads(reply)["results"]]

    def load(self, turns: list[Turn]) -> list[str]:
        ids = []
        for first in range(0, len(turns), 100):
            ids += json.loads(self.client.call("memory_ingest_batch", items=turns[first : first + 100]))["ids"]
        while json.loads(self.client.call("memory_stats"))["embeddings"]["pending"]:
            time.sleep(0.05)
        return ids


class MemPalace(Server):
    name = "mempalace"
    modes = ("vector", "union")

    def __init__(self, work: Workspace, store: Path) -> None:
        command = [work.python(self.name).with_name("mempalace-mcp"), "--palace", store / "palace"]
        self.client = Client(command, work.peer_environment, store / "log")

    def save(self, turn: Turn) -> str:
        reply = json.loads(self.client.call("mempalace_add_drawer", wing="bench", room="chat", content=with_speaker(turn)))
        if not reply["success"]:
            raise RuntimeError(reply)
        return str(reply["drawer_id"])

    def search(self, query: str, limit: int, mode: str, now: str | None = None) -> list[str]:
        reply = json.loads(self.client.call("mempalace_search", query=query, limit=limit, candidate_strategy=mode))
        if "error" in reply:
            raise RuntimeError(reply)
        return [result["drawer_id"] for result in reply["results"]]


class MemoryService(Server):
    name = "mcp-memory-service"
    modes = ("semantic", "hybrid")

    def __init__(self, work: Workspace, store: Path) -> None:
        env = {**work.peer_environment, "MCP_MEMORY_SQLITE_PATH": str(store / "memory.db")}
        self.client = Client([work.python(self.name).with_name("memory"), "server"], env, store / "log")

    def save(self, turn: Turn) -> str:
        # Without a conversation it refuses a text that resembles a recent one.
        conversation = turn.get("conversation", "notes")
        try:
            reply = self.client.call("memory_store", content=with_speaker(turn), conversation_id=conversation)
        except RuntimeError as refusal:
            reply = str(refusal)
        if stored := re.search(r"stored successfully \(hash: (\w+)", reply):
            return stored[1]
        if "duplicate" in reply.lower():
            return ""
        raise RuntimeError(reply)

    def search(self, query: str, limit: int, mode: str, now: str | None = None) -> list[str]:
        reply = self.client.call("memory_search", query=query, limit=limit, mode=mode)
        if not reply.startswith(("Found", "No memories")):
            raise RuntimeError(reply)
        return re.findall(r"^   Hash: (\w+)$", reply, re.MULTILINE)


PEERS = (MemPalace, MemoryService)
