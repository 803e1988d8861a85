"""The cache folder: everything that is slow to make and is not itself measured."""

import hashlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from harness import corpus

BENCH = Path(__file__).resolve().parent.parent
MODEL = "all-MiniLM-L6-v2"

PACKAGES = {
    "original": ["cortex-ai-memory", "usearch", "numpy", "apsw"],
    # Both servers call methods that tokenizers 1.0 no longer has.
    "mempalace": ["mempalace", "tokenizers<1"],
    "mcp-memory-service": ["mcp-memory-service[sqlite]", "tokenizers<1"],
    "onnxruntime": ["onnxruntime", "onnx", "numpy", "scipy", "safetensors", "sympy", "tokenizers", "huggingface_hub"],
}

# The peers get a home folder of their own, with the model already in it.
PEER_SETTINGS = {
    "ANONYMIZED_TELEMETRY": "False",
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "MCP_MEMORY_ONNX_ALLOW_DOWNLOAD": "0",
    "MCP_MEMORY_USE_ONNX": "1",
    "MCP_MDNS_ENABLED": "false",
    "MCP_BACKUP_ENABLED": "false",
}


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def output(command: list[Any], **options: Any) -> str:
    """Runs a command that must succeed, and returns what it printed."""
    return str(subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8", **options).stdout)


def cached(folder: Path, fill: Callable[[Path], object]) -> Path:
    """Returns the folder, which fill first makes if no earlier run finished it."""
    if not folder.exists():
        note(f"preparing {folder}")
        partial = folder.with_name(folder.name + ".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True, mode=0o700)
        fill(partial)
        partial.rename(folder)
    return folder


class Workspace:
    def __init__(self, folder: Path, data: Path) -> None:
        self.folder, self.data = folder.resolve(), data.resolve()
        self.folder.mkdir(parents=True, exist_ok=True)

    def python(self, peer: str) -> Path:
        """Returns the interpreter of the peer's own virtual environment."""
        venv = self.folder / "venv" / peer
        if not (venv / "installed").exists():
            if not hasattr(sqlite3.Connection, "enable_load_extension"):
                raise SystemExit("a peer needs SQLite extensions, which this Python cannot load; try Debian's python3")
            note(f"installing {' '.join(PACKAGES[peer])}")
            output([sys.executable, "-m", "venv", venv])
            output([venv / "bin/pip", "install", "--quiet", *PACKAGES[peer]])
            (venv / "installed").touch()
        return venv / "bin/python"

    def version(self, peer: str, package: str) -> str:
        script = "import importlib.metadata as m, sys; print(m.version(sys.argv[1]))"
        return output([self.python(peer), "-c", script, package]).strip()

    @cached_property
    def peer_environment(self) -> dict[str, str]:
        def fetch(home: Path) -> None:
            output([self.python("mempalace"), BENCH / "peers/fetch_model.py", MODEL, home])

        home = cached(self.folder / "home", fetch)
        return {"PATH": os.environ["PATH"], "HOME": str(home), **PEER_SETTINGS}

    def peer(self, peer: str, script: str, *arguments: object) -> Any:
        """Runs a script of bench/peers in the corpus folder, and returns the JSON on its last line."""
        command = [self.python(peer), BENCH / "peers" / script, *map(str, arguments)]
        return json.loads(output(command, cwd=self.corpus, env=self.peer_environment).splitlines()[-1])

    def _build(self, package: str) -> Path:
        binary = self.folder / "bin" / Path(package).name
        command = ["go", "build", "-buildvcs=false", "-o", binary, package]
        output(command, cwd=BENCH.parent, env={**os.environ, "CGO_ENABLED": "0"})
        return binary

    @cached_property
    def cortex(self) -> Path:
        return self._build("./cmd/cortex")

    @cached_property
    def driver(self) -> Path:
        return self._build("./bench/driver")

    @cached_property
    def of_this_build(self) -> Path:
        """The folder for what Cortex made. What an earlier build made is never reused."""
        digest = hashlib.sha256(self.driver.read_bytes() + self.cortex.read_bytes()).hexdigest()
        folder = self.folder / f"build-{digest[:12]}"
        for old in set(self.folder.glob("build-*")) - {folder}:
            shutil.rmtree(old)
        return folder

    def pull_model(self, model: str = "default") -> None:
        output([self.cortex, "model", "pull"], env={**os.environ, "CORTEX_MODEL": model})

    def embed(self, name: Path) -> None:
        """Writes NAME.f32 from NAME.jsonl."""
        output([self.driver, "embed", name])

    @cached_property
    def corpus(self) -> Path:
        def fill(folder: Path) -> None:
            corpus.write(folder, self.data)
            for name in ("queries", "fresh", "corpus"):
                self.embed(folder / name)

        return cached(self.folder / "corpus", fill)

    def texts(self, name: str) -> list[str]:
        return [line["text"] for line in corpus.read_lines(self.corpus / f"{name}.jsonl")]

    def drive(self, store: Path, *arguments: object, env: dict[str, str] | None = None) -> Any:
        command = [self.driver, "-archive", store / "archive.db", *map(str, arguments)]
        return json.loads(output(command, cwd=self.corpus, env={**os.environ, **(env or {})}))

    def archive(self, size: int) -> Path:
        """Returns a folder with an archive whose vectors were supplied."""

        def fill(folder: Path) -> None:
            (folder / "batches.json").write_text(json.dumps(self.drive(folder, "-size", size, "build")["batch"]))

        return cached(self.of_this_build / f"archive-{size}", fill)

    def batch_seconds(self, size: int) -> list[float]:
        """How long each batch of 1,000 took when the archive was built."""
        return list(json.loads((self.archive(size) / "batches.json").read_text()))

    def peer_store(self, peer: str, size: int) -> Path:
        script = peer.replace("-", "_") + "_store.py"
        return cached(self.folder / "stores" / f"{peer}-{size}", lambda partial: self.peer(peer, script, partial, size))

    @contextmanager
    def scratch(self, store: Path | None = None, in_ram: bool = False) -> Iterator[Path]:
        """Yields a folder, empty or a copy of a store, since measuring changes it."""
        with tempfile.TemporaryDirectory(prefix="scratch-", dir="/dev/shm" if in_ram else self.folder) as folder:
            if store:
                shutil.copytree(store, folder, dirs_exist_ok=True)
                os.sync()  # or the first timed commit would wait for the copy
            yield Path(folder)

    @contextmanager
    def text_archive(self, size: int) -> Iterator[Path]:
        """Yields a copy of the archive in which the vectors count as the model's."""
        with self.scratch(self.archive(size)) as store:
            self.drive(store, "adopt")
            yield store
