"""The dataset card: README.md, with the front matter that `datasets.load_dataset` reads."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence

from gift.schemas.types import KINDS, SPLITS, Manifest

_VOICE_CORPORA = "fitted on RAVDESS (CC BY-NC-SA 4.0), EmoDB, URDU and MUStARD: research use"
LICENCES = {
    "openai/whisper": "Apache-2.0 on the hub; MIT at OpenAI",
    "google/siglip": "Apache-2.0",
    "facebook/dinov2": "Apache-2.0",
    "onnx-community/pyannote-segmentation": "MIT",
    "HuggingFaceTB/Smol": "Apache-2.0",
    "sentence-transformers/": "Apache-2.0",
    "cross-encoder/nli-deberta": "Apache-2.0",
    "mediapipe@": "Apache-2.0",
    "resemblyzer@": "Apache-2.0",
    # 4b6b8fe's heads, which its datasets name, were fitted on other data.
    "builtin:face@3fbbbd58a7b9": "fitted on FER-2013, which states no licence: research use",
    "builtin:voice@22d0ba6f7c30": "fitted on RAVDESS: CC BY-NC-SA 4.0",
    "builtin:face": "fitted on RAF-DB and FER-2013: non-commercial research only",
    "builtin:voice": _VOICE_CORPORA,
    "builtin:arousal": _VOICE_CORPORA,
    "builtin:sounds": "fitted on EmoGator (Apache-2.0), RAVDESS (CC BY-NC-SA 4.0) and other corpora: research use",
    "builtin:lips": "fitted on MUStARD and other footage: research use",
    "builtin:sentiment": "fitted on MELD: GPL-3.0",
    "builtin:word-emotion": "fitted on MELD: GPL-3.0",
    "composer@": "no model",
}
TITLE = "# A GIFT dataset"
USE = """\
## Intended use and limits

For research on models that reason about social video. The records say what people *show*.

- **Shown expression is not felt emotion.** A smile or a raised voice does not tell what someone feels, and the link
  differs between people and cultures.
- **Some places restrict emotion recognition at work and in school**; the EU's AI Act is one such law. Do not use this
  dataset, or a model trained on it, to assess people.
- Model labels hold errors. The built-in heads were fitted on still photos, acted English speech and sitcom lines,
  and are less accurate elsewhere.
- The media shows real people and keeps its owners' rights. gift does not know its licence: check it before sharing.
"""


def dataset_card(manifest: Manifest, audit: Sequence[Sequence[object]] = ()) -> str:
    counts = manifest.counts

    def rows(table: str, split: str) -> int:
        return sum(shard.rows for shard in manifest.files if (shard.table, shard.split) == (table, split))

    minutes = sum(counts.get("milliseconds", {}).values()) / 60_000
    media = ", ".join(f"{number:,.0f} {kind}" for kind, number in counts.get("clips", {}).items()) or "no"
    by, reviewed = counts.get("labelled by", {}), counts.get("reviewed", {})
    corpora = [name.split("; ", 1) for name in counts.get("corpora", {})]
    licences = [(role, name, _licence(name)) for role, name in sorted(manifest.models.items())]
    sections = [
        _front_matter(manifest),
        f"{TITLE}\n\nInstruction records on social video, each with the timed evidence that it rests on. "
        f"Built by gift in format {manifest.format_version}; checksum `{manifest.checksum}`.\n",
        _table(["table", *SPLITS], ([t, *(rows(t, split) for split in SPLITS)] for t in (*KINDS, "clips", "rejected"))),
        'Load one kind with `datasets.load_dataset(FOLDER, "joint")`, and join it to `clips` on `clip_id`.\n',
        f"## Sources\n\n{media} clips, {minutes:.1f} minutes in all. Each clip's `source_uri` names its file.\n",
        _table(["corpus", "licence"], corpora),
        f"## Whose labels\n\n{by.get('model', 0):,.0f} records are model-labelled. {by.get('corpus', 0):,.0f} take "
        "their answer from the corpora above, and the credit belongs to the people who labelled those. "
        f"`provenance.labelled_by` tells which. In review, people accepted {reviewed.get('accepted', 0):,.0f}, edited "
        f"{reviewed.get('edited', 0):,.0f} and rejected {counts.get('rejected', {}).get('review', 0):,.0f}; their "
        f"decisions are in the `review` column.{_corrections(counts)}\n",
        "## Models\n",
        _table(["role", "revision", "licence"], licences),
        "## Audit\n\nAccuracy without the video, on the multiple-choice records. `gift audit` gives more.\n",
        _table(["blind predictor", "accuracy", "95% interval", "chance"], audit) or "There are too few to audit.\n",
        USE if manifest.format_version > 1 else USE.replace("still photos", "grey thumbnails"),
    ]
    return "\n".join(section for section in sections if section)


def _corrections(counts: Mapping[str, Mapping[str, float]]) -> str:
    corrected = counts.get("corrected", {}).get("records")
    return f" {corrected:,.0f} records rest on a scene that people corrected." if corrected else ""


def _licence(model: str) -> str:
    return next(
        (licence for prefix, licence in LICENCES.items() if model.removeprefix("local:").startswith(prefix)),
        "see its source",
    )


def _front_matter(manifest: Manifest) -> str:
    lines = [
        "---",
        "pretty_name: A GIFT dataset",
        "license: other",
        "task_categories: [video-text-to-text]",
        "configs:",
    ]
    for table in ("joint", "traits", "sampler", "reactions", "clips", "rejected"):
        paths = {split: [s.path for s in manifest.files if (s.table, s.split) == (table, split)] for split in SPLITS}
        if files := [{"split": split, "path": listed} for split, listed in paths.items() if listed]:
            lines += [f"- config_name: {table}", f"  data_files: {json.dumps(files)}"]
    return "\n".join([*lines, "---\n"])


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    body = ["| " + " | ".join(_text(cell) for cell in row) + " |" for row in rows]
    return "\n".join(["| " + " | ".join(header) + " |", "|" + "---|" * len(header), *body, ""]) if body else ""


def _text(cell: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", " ".join(str(cell).split()))
