"""Fills a database through the original Cortex, and dies without closing it.

Usage: write_original.py DATABASE ROUNDS
"""

import importlib
import os
import sys


def main(path: str, rounds: int) -> None:
    memory = importlib.import_module("cortex_ai_memory").Cortex(path)
    for i in range(rounds):
        memory.ingest(f"I work at Firm{i} Labs", "cli")
        memory.ingest(f'Zoë said "牙医 {i}"\nand left', "slack", user_id=f"U{i % 7}", salience=0.9, embedding=[0.1, i])
        memory.ingest(f"A fleeting thought, number {i}", "cli", salience=0.01)
        memory.add_fact(f"Friend{i}", "plays", "viola", 0.8, "cli")
        memory.add_preference(f"drink{i}", "green tea", 0.9)
        memory.add_person(f"Friend{i}", "email", f"friend{i}@example.com")
        memory.observe_belief(f"belief_{i % 5}", i % 3 > 0, 0.6)
    memory.run_consolidation()
    os._exit(0)  # which leaves the latest rows in the -wal file


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
