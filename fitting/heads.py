"""Fits the built-in heads (`make heads`), or those named. Each has a module here with a `main`."""

import importlib
import sys

MODULES = ("faces", "voices", "words", "sounds")

if __name__ == "__main__":
    for name in sys.argv[1:] or MODULES:
        importlib.import_module(f"fitting.{name}").main()
