"""Every operation through every interface, on archives of several kinds."""

import http.client
import json
import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from harness.report import Section, spread, table
from harness.servers import Cortex, cortex_environment
from harness.speed import Timings, timed
from harness.workspace import Workspace, output

CALLS = 50
BATCH = 100
TOKEN = os.urandom(24).hex()
Calls = dict[str, Callable[[int], object]]


def _time_all(calls: Calls) -> Timings:
    return {name: timed(CALLS, call, budget=0.5, least=1) for name, call in calls.items()}


class Texts:
    """Queries, and texts that no other interface has saved."""

    def __init__(self, work: Workspace, interface: str) -> None:
        self.queries, self._fresh, self._interface, self._used = work.texts("queries"), work.texts("fresh"), interface, 0

    def new(self) -> str:
        self._used += 1
        return f"{self._fresh[self._used % len(self._fresh)]} ({self._interface} {self._used})"


def _library(work: Workspace, store: Path, settings: dict[str, str]) -> Timings:
    timings: Timings = work.drive(store, "-count", CALLS, "operations", env=settings)
    return timings


def _mcp(work: Workspace, store: Path, settings: dict[str, str]) -> Timings:
    texts = Texts(work, "MCP")
    with Cortex(work, store, settings).client as client:
        call = client.call
        ids = [json.loads(call("memory_ingest", text=texts.new()))["id"] for _ in range(CALLS)]
        return _time_all(
            {
                "search": lambda i: call("memory_search", query=texts.queries[i]),
                "search, 100 results": lambda i: call("memory_search", query=texts.queries[i], limit=100),
                "search, one speaker": lambda i: call("memory_search", query=texts.queries[i], speaker="user"),
                "context": lambda _: call("memory_context"),
                "context with a query": lambda i: call("memory_context", query=texts.queries[i]),
                "get": lambda i: call("memory_get", id=ids[i]),
                "stats": lambda _: call("memory_stats"),
                "facts": lambda _: call("fact_query", entity="user"),
                "tags": lambda _: call("tag_list_taxonomy"),
                "namespaces": lambda _: call("namespace_list"),
                "people": lambda _: call("person_list"),
                "beliefs": lambda _: call("belief_list"),
                "ingest": lambda _: call("memory_ingest", text=texts.new()),
                "update": lambda i: call("memory_update", id=ids[i], text=texts.new()),
                "add a fact": lambda i: call("fact_add", subject=f"Team {i}", predicate="meets in", object="Oslo"),
                "set a preference": lambda i: call("preference_set", key=f"editor {i}", value="acme"),
                "observe a belief": lambda i: call("belief_observe", key=f"belief {i}", supports=True),
                "set privacy": lambda i: call("memory_set_privacy", id=ids[i], privacy="public"),
                "archive": lambda i: call("memory_archive", id=ids[i]),
                "forget": lambda i: call("memory_delete", id=ids[i]),
                f"ingest {BATCH}": lambda _: call("memory_ingest_batch", items=[{"text": texts.new()} for _ in range(BATCH)]),
            }
        )


def _cli(work: Workspace, store: Path, settings: dict[str, str]) -> Timings:
    texts = Texts(work, "CLI")

    def run(*arguments: object) -> str:
        return output([work.cortex, "--json", *arguments], env=cortex_environment(store, **settings), stderr=subprocess.DEVNULL)

    ids = [json.loads(run("ingest", "--", texts.new()))["id"] for _ in range(5)]
    timings = _time_all(
        {
            "search": lambda i: run("search", texts.queries[i]),
            "context": lambda _: run("context"),
            "context with a query": lambda i: run("context", texts.queries[i]),
            "get": lambda i: run("get", ids[i % len(ids)]),
            "list": lambda _: run("list"),
            "stats": lambda _: run("stats"),
            "digest": lambda _: run("digest"),
            "ingest": lambda _: run("ingest", "--", texts.new()),
            "update": lambda i: run("update", "--", ids[i % len(ids)], texts.new()),
        }
    )
    return timings | {"forget": timed(len(ids), lambda i: run("forget", ids[i]))}


@contextmanager
def _served(work: Workspace, store: Path, settings: dict[str, str]) -> Iterator[http.client.HTTPConnection]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    env = cortex_environment(store, CORTEX_API_TOKEN=TOKEN, **settings)
    command: list[Any] = [work.cortex, "serve", "--port", str(port)]
    with (
        subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server,
        closing(http.client.HTTPConnection("127.0.0.1", port)) as connection,
    ):
        try:
            while server.poll() is None and connection.sock is None:
                try:
                    connection.connect()
                except ConnectionRefusedError:
                    time.sleep(0.02)
            yield connection
        finally:
            server.terminate()


def _rest(work: Workspace, store: Path, settings: dict[str, str]) -> Timings:
    texts = Texts(work, "REST")
    with _served(work, store, settings) as connection:

        def call(method: str, path: str, **body: object) -> Any:
            headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
            connection.request(method, "/v1" + path, json.dumps(body).encode() if body else None, headers)
            response = connection.getresponse()
            reply = response.read()
            if response.status != 200:
                raise RuntimeError(f"{method} {path}: {reply!r}")
            return json.loads(reply)

        ids = [call("POST", "/memories", text=texts.new())["id"] for _ in range(CALLS)]
        return _time_all(
            {
                "search": lambda i: call("POST", "/memories/search", query=texts.queries[i]),
                "context": lambda _: call("GET", "/memories/context"),
                "get": lambda i: call("GET", f"/memories/{ids[i]}"),
                "list": lambda _: call("GET", "/memories/recent"),
                "stats": lambda _: call("GET", "/stats"),
                "people": lambda _: call("GET", "/people"),
                "beliefs": lambda _: call("GET", "/beliefs"),
                "ingest": lambda _: call("POST", "/memories", text=texts.new()),
                "add a fact": lambda i: call("POST", "/facts", subject=f"Club {i}", predicate="meets in", object="Oslo"),
                "forget": lambda i: call("DELETE", f"/memories/{ids[i]}"),
            }
        )


INTERFACES = {"Library": _library, "CLI": _cli, "REST": _rest, "MCP": _mcp}


def _scenario(work: Workspace, size: int, kind: str) -> dict[str, Timings]:
    settings = {"CORTEX_DB_PASSPHRASE": os.urandom(16).hex()} if kind == "encrypted" else {}
    with ExitStack() as stack:
        store = stack.enter_context(work.text_archive(size))
        if settings:
            output([work.cortex, "encrypt"], env=cortex_environment(store, **settings), stderr=subprocess.DEVNULL)
        if kind == "another process saving":
            command: list[Any] = [work.driver, "-archive", store / "archive.db", "write"]
            stack.enter_context(subprocess.Popen(command, cwd=work.corpus, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL))
        return {name: measure(work, store, settings) for name, measure in INTERFACES.items()}


def run(work: Workspace, sizes: list[int]) -> Section:
    small, large = min(sizes), max(sizes)
    scenarios = [(small, "plain"), (large, "plain"), (large, "encrypted"), (large, "another process saving")]
    results = {f"{size:,}, {kind}": _scenario(work, size, kind) for size, kind in dict.fromkeys(scenarios)}
    first = next(iter(results.values()))
    rows = [
        [interface, name, *(spread(result[interface][name]) for result in results.values())]
        for interface in INTERFACES
        for name in sorted(first[interface])
    ]
    return Section(
        "Every operation",
        table(["Interface", "Operation", *results], rows),
        f"p50 / slowest of {CALLS} calls, or of as many as fit in half a second, with no warming up. Text in. "
        "The other process embeds and saves 100 memories a second. On an encrypted archive, each CLI call derives the key.",
    )
