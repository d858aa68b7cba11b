"""The sentiment and word-emotion heads."""

from benchmarks.perception.scoring import head_row
from benchmarks.shared import print_table
from fitting import word_data, words


def main():
    lines = word_data.sentences("dev")
    truths = words.word_labels(lines)
    print_table([head_row(f"{name}, MELD dev", name, lines["x"], labels) for name, labels in truths.items()])
