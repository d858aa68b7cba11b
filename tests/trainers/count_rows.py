"""Loads an export's train split by a trainer's own loader, and prints its rows by medium: `count_rows.py NAME YAML`."""

import json
import sys

import yaml

WORKERS = 2


def by_trl(configuration):
    from trl import DatasetMixtureConfig, get_dataset

    return get_dataset(DatasetMixtureConfig(datasets=configuration["datasets"]))["train"]


def by_llama_factory(configuration):
    from llamafactory.data.loader import _get_merged_dataset
    from llamafactory.hparams import get_train_args

    own = {"use_cpu": True, "bf16": False, "preprocessing_num_workers": WORKERS}
    model, data, training, *_ = get_train_args(configuration | own)
    return _get_merged_dataset(data.dataset, model, data, training, "sft")


def by_ms_swift(configuration):
    from swift.dataset import load_dataset

    return load_dataset(configuration["dataset"], num_proc=WORKERS, strict=True)[0]


if __name__ == "__main__":
    name, path = sys.argv[1:]
    with open(path) as file:
        rows = {"trl": by_trl, "llama-factory": by_llama_factory, "ms-swift": by_ms_swift}[name](yaml.safe_load(file))
    columns = [column for column in rows.column_names if column.lstrip("_") in ("videos", "images", "audios")]
    counts = {column.lstrip("_"): sum(map(bool, rows[column])) for column in columns}
    print(json.dumps({"rows": len(rows)} | {column: count for column, count in counts.items() if count}))
