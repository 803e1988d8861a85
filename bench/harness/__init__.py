"""The parts of bench/run.py. They need only Python's standard library."""
