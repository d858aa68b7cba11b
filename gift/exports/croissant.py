"""Records as JSONL, with Croissant 1.0 metadata that describes them."""

import json
from datetime import date
from pathlib import Path
from typing import Any

from gift.exports.json_lines import write_lines
from gift.exports.samples import Samples
from gift.exports.tables import FLAT_COLUMNS, flat_row
from gift.runtime.hashing import checksum
from gift.transforms.shard.card import USE

_TERMS = (
    "citeAs column equivalentProperty extract field fileProperty fileObject fileSet format includes isLiveDataset "
    "jsonPath key md5 parentField path recordSet references regex repeated replace samplingRate separator source "
    "subField transform"
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
} | {term: f"cr:{term}" for term in _TERMS.split()}


def write_croissant(samples: Samples, folder: Path) -> None:
    path = folder / "records.jsonl"
    write_lines(path, (flat_row(sample, samples) for split in samples.splits for sample in samples.of(split)))
    with path.open("rb") as file:
        sha256 = checksum(file)
    name = f"gift-{samples.dataset.manifest.checksum}"
    file_object = {
        "@id": path.name,
        "name": path.name,
        "contentUrl": path.name,
        "encodingFormat": "application/jsonlines",
    }
    metadata = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": name,
        "description": "Instruction records on social video, built by gift. README.md is its card.",
        "license": "other: the media keeps its owners' rights; see README.md",
        "citeAs": f"@misc{{{name}, title = {{A GIFT dataset}}}}",
        "version": "1.0.0",
        "datePublished": date.today().isoformat(),
        "rai:dataLimitations": USE,
        "distribution": [{"@type": "cr:FileObject", **file_object, "sha256": sha256}],
        "recordSet": [
            {
                "@type": "cr:RecordSet",
                "@id": "records",
                "name": "records",
                "field": [_field(c, path.name) for c in FLAT_COLUMNS],
            }
        ],
    }
    (folder / "croissant.json").write_text(json.dumps(metadata, indent=2) + "\n")


def _field(column: str, file: str) -> dict[str, Any]:
    return {
        "@type": "cr:Field",
        "@id": f"records/{column}",
        "name": column,
        "dataType": "sc:Float" if FLAT_COLUMNS[column] is float else "sc:Text",
        "source": {"fileObject": {"@id": file}, "extract": {"column": column}},
    }
