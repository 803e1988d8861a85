"""The public data sets, read in their official formats, and the measures of recall."""

import gzip
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

Turn = dict[str, str]
"""A memory as a system may see it: text and, if known, speaker, time and conversation."""


@dataclass(frozen=True)
class Question:
    text: str
    now: str
    turns: frozenset[int]  # the evidence, as places in the history
    conversations: frozenset[str] = frozenset()


@dataclass(frozen=True)
class History:
    turns: list[Turn]
    questions: list[Question]


def _read_json(folder: Path) -> Any:
    files = sorted([*folder.glob("*.json"), *folder.glob("*.json.gz")])
    if len(files) != 1:
        raise SystemExit(f"{folder} must hold one .json or .json.gz file; it has {len(files)}")
    data = files[0].read_bytes()
    return json.loads(gzip.decompress(data) if files[0].suffix == ".gz" else data)


def _read_lines(file: Path) -> list[Any]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines() if line]


def _instant(text: str, layout: str) -> str:
    return datetime.strptime(text, layout).replace(tzinfo=UTC).isoformat()


def locomo(data: Path) -> Iterator[History]:
    """Leaves out category 5, which has no answers, and questions that cite no turn."""
    for sample in _read_json(data / "locomo"):
        chat = sample["conversation"]
        turns: list[Turn] = []
        places = {}
        for n in sorted(int(m[1]) for key in chat if (m := re.fullmatch(r"session_(\d+)", key))):
            time = _instant(chat[f"session_{n}_date_time"], "%I:%M %p on %d %B, %Y")
            for said in chat[f"session_{n}"]:
                photo = f" [photo: {said['blip_caption']}]" if said.get("blip_caption") else ""
                places[said["dia_id"]] = len(turns)
                turns.append(
                    {"text": said["text"] + photo, "speaker": said["speaker"], "time": time, "conversation": f"c{n}"}
                )
        questions = []
        for qa in sample["qa"]:
            cited = (f"D{int(a)}:{int(b)}" for a, b in re.findall(r"D:?(\d+):(\d+)", " ".join(qa["evidence"])))
            evidence = frozenset(places[name] for name in cited if name in places)
            if evidence and qa["category"] != 5:
                questions.append(Question(qa["question"], turns[-1]["time"], evidence))
        yield History(turns, questions)


def longmemeval(data: Path) -> Iterator[History]:
    """Leaves out the abstention questions. Session ids give labels away, so they are replaced."""
    layout = "%Y/%m/%d (%a) %H:%M"
    for item in _read_json(data / "longmemeval"):
        if item["question_id"].endswith("_abs"):
            continue
        turns: list[Turn] = []
        names: dict[str, str] = {}
        sessions = zip(item["haystack_session_ids"], item["haystack_dates"], item["haystack_sessions"], strict=True)
        for session, date, chat in sessions:
            if session not in names:
                names[session] = f"c{len(names)}"
                context = {"time": _instant(date, layout), "conversation": names[session]}
                turns += [{"text": t["content"], "speaker": t["role"], **context} for t in chat if t["content"].strip()]
        evidence = frozenset(names[session] for session in item["answer_session_ids"])
        now = _instant(item["question_date"], layout)
        yield History(turns, [Question(item["question"], now, frozenset(), evidence)])


def madial(data: Path) -> Iterator[History]:
    """The Chinese half. A question is a dialogue up to its test turn."""
    folder = data / "madial-bench"
    events = [event for line in _read_lines(folder / "MADial-Bench-zh-memory.json") for event in line.values()]
    places = {int(event["id"]): place for place, event in enumerate(events)}
    questions = []
    for item in _read_lines(folder / "MADial-Bench-zh-dialogue.json"):
        said = "".join(line for line in item["dialogue"][: item["test-turn"][0]] if not line.startswith("<BOD>"))
        evidence = frozenset(places[int(i)] for i in item["relevant-id"] if int(i) in places)
        questions.append(Question(said, "2025-01-01T00:00:00+00:00", evidence))
    yield History([{"text": event["event"]} for event in events], questions)


def turn_fraction(question: Question, found: list[int], k: int) -> float:
    """The share of the evidence turns that is among the first k results."""
    return len(question.turns & set(found[:k])) / len(question.turns)


def session_all(question: Question, found: list[int], turns: list[Turn], k: int) -> float:
    """Whether every evidence conversation is among the first k distinct ones."""
    ranked = list(dict.fromkeys(turns[place]["conversation"] for place in found))
    return float(question.conversations <= set(ranked[:k]))
