"""Prints 1,000 varied texts of the public sets, one JSON string a line, for agreement.py.

Usage, in bench/: python -m embedding.texts DATA
"""

import json
import random
import sys
from pathlib import Path

from harness import data


def main(folder: Path) -> None:
    chooser = random.Random(1)
    for load, turns, questions in ((data.locomo, 250, 100), (data.longmemeval, 450, 50), (data.madial, 100, 50)):
        histories = list(load(folder))
        texts = chooser.sample([turn["text"] for history in histories for turn in history.turns], turns)
        texts += chooser.sample([question.text for history in histories for question in history.questions], questions)
        for text in texts:
            print(json.dumps(text))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
