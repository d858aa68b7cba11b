"""`python -m benchmarks.perception [PERCEIVER ...]`. Each perceiver has a module here with a `main`."""

import importlib
import sys

PERCEIVERS = ("faces", "voices", "words", "sounds")

if __name__ == "__main__":
    for name in sys.argv[1:] or PERCEIVERS:
        importlib.import_module(f"benchmarks.perception.{name}").main()
