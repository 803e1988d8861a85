"""Prints the distinct turns of the English sets as JSON Lines, for main.go.

Usage, in bench/: python -m extraction.turns DATA
"""

import json
import sys
from itertools import chain
from pathlib import Path

from harness import data

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    histories = chain(data.locomo(folder), data.longmemeval(folder))
    for speaker, text in dict.fromkeys((turn["speaker"], turn["text"]) for history in histories for turn in history.turns):
        print(json.dumps({"speaker": speaker, "text": text}))
