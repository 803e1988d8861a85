"""A second implementation of docs/sync-format.md, written from that page alone. Usage: python3 check_vectors.py VECTORS_JSON"""

import base64
import hmac
import json
import re
import sys
import unicodedata
import zlib
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand

FORMAT = "cortex-sync-v2"
LIMIT = 64 << 20
FIXED = {"version": FORMAT, "schema_version": 1, "kdf": "argon2id", "kdf_params": {"time_cost": 3, "mem_cost": 65536, "parallelism": 1}}
PATH = re.compile(r"devices/([0-9a-f-]{36})[^/]*/(oplog|snapshot)-([0-9a-f]{8})-([0-9a-f]{24})-([0-9]{8})[^/]*")
BAD_INPUT = (ValueError, KeyError, TypeError, InvalidTag, zlib.error)


def require(condition: bool) -> None:
    if not condition:
        raise ValueError("breaks the format")


def unbase64(text: str) -> bytes:
    raw = base64.b64decode(text)
    require(base64.b64encode(raw).decode() == text)  # The decoder alone allows stray characters and padding bits.
    return raw


def subkey(master: bytes, purpose: str) -> bytes:
    return HKDFExpand(SHA256(), 32, f"{FORMAT} {purpose}".encode()).derive(master)


def open_manifest(content: str, passphrase: str) -> tuple[str, bytes]:
    manifest = json.loads(content)
    salt = unbase64(manifest["salt"])
    require(len(salt) == 16 and all(manifest[field] == value for field, value in FIXED.items()))
    secret = unicodedata.normalize("NFC", passphrase).encode()
    master = Argon2id(salt=salt, length=32, iterations=3, lanes=1, memory_cost=65536).derive(secret)
    mac = hmac.digest(subkey(master, "manifest"), f"{FORMAT} 1 argon2id 3 65536 1 {salt.hex()}".encode(), "sha256")
    require(hmac.compare_digest(mac, unbase64(manifest["hmac"])))
    return salt.hex(), master


def open_line(line: bytes, master: bytes, place: bytes, previous: bytes) -> tuple[int, bytes, bytes]:
    require(len(line) < LIMIT and line[:5] in (b"ENC1:", b"ENC2:"))
    version, raw = 0, unbase64(line[5:].decode())
    if line.startswith(b"ENC2:"):
        version, raw = int.from_bytes(raw[:2], "little"), raw[2:]
        require(version > 0)
    plain = AESGCM(subkey(master, f"encryption {version}")).decrypt(raw[:12], raw[12:], place)
    mac, body = plain[:32], plain[32:]
    require(hmac.compare_digest(mac, hmac.digest(subkey(master, "operation"), place + previous + body, "sha256")))
    return version, mac, body


def texts_of(kind: str, body: bytes) -> list[str]:
    require(body[:1] == (b"E" if kind == "oplog" else b"Z"))
    rows = [body[1:]]
    if kind == "snapshot":
        inflater = zlib.decompressobj(wbits=-15)
        block = inflater.decompress(body[1:], LIMIT)
        require(inflater.eof and len(block) < LIMIT)
        rows = block.splitlines()
    return [entry["content"]["wording"]["text"] for entry in map(json.loads, rows) if "content" in entry]


def read_file(path: str, content: bytes, group: str, master: bytes) -> tuple[str, list[str]]:
    name = PATH.fullmatch(path)
    if name is None or name[3] != group[:8]:
        return "not of this group", []
    device, kind, _, writer, number = name.groups()
    lines: list[bytes] = re.findall(rb"[^\n]*\n|[^\n]+", content)  # Keeps each LF, since its absence decides the outcome.
    mac, key_version = bytes(32), None
    texts: list[str] = []
    for index, line in enumerate(lines, 1):
        place = f"{FORMAT} {group} {kind} {device} {writer} {int(number)} {index}\n".encode()
        try:
            version, mac, body = open_line(re.sub(rb"\r?\n", b"", line), master, place, mac)
            if index == 1:
                require(body[:1] == b"H")
                key_version = json.loads(body[1:])["key_version"]
            elif body != b".":
                texts += texts_of(kind, body)
            require(version == key_version)
        except BAD_INPUT:
            return "tampered" if line.endswith(b"\n") else "incomplete", []
        if body == b".":
            return ("ok", texts) if index == len(lines) else ("tampered", [])
    return "incomplete", []


def report(name: str, got: object, want: object) -> bool:
    print(f"pass  {name}" if got == want else f"FAIL  {name}: got {got!a}, want {want!a}")
    return got == want


def main(path: str) -> int:
    vectors = json.loads(Path(path).read_bytes())
    group, master = open_manifest(vectors["manifests"][0]["content"], vectors["passphrase"])
    passed = [report("master key", master.hex(), vectors["master_key"])]
    for vector in vectors["manifests"]:
        try:
            open_manifest(vector["content"], vectors["passphrase"])
            outcome = "ok"
        except BAD_INPUT:
            outcome = "rejected"
        passed.append(report(f"manifest: {vector['name']}", outcome, vector["expect"]))
    for vector in vectors["files"]:
        got = read_file(vector["path"], vector["content"].encode(), group, master)
        passed.append(report(f"file: {vector['name']}", got, (vector["expect"], vector.get("texts", []))))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
