"""Each writer on the same questions: how many records pass the verifier, and how varied those are.

`python -m benchmarks.writers DIR [MODEL ...]`, on a built dataset.
"""

import sys
import tempfile
import time

from msgspec.structs import replace

from benchmarks.shared import print_table, scratch
from gift import Dataset
from gift.runtime.hashing import fraction
from gift.runtime.text import plain_words
from gift.schemas.types import Rejected
from gift.transforms.elements import Ground, Perceived, Question
from gift.transforms.engine.store import Store
from gift.transforms.generate.composer import Composer
from gift.transforms.generate.stage import Generate
from gift.transforms.generate.writer import Brief, Draft
from gift.transforms.settings import EndpointSettings, GenerateSettings, VerifySettings
from gift.transforms.verify.case import Case
from gift.transforms.verify.checks import verify_record
from gift.transforms.verify.stage import lazy_judge
from gift.transforms.wording.terms import unquoted

COUNT = 12


def case_of(record, clip):
    """A stored record as the verifier and the writers first met it."""
    fields = {name: getattr(record, name) for name in ("kind", "task", "modalities", "evidence_ids", "answer")}
    grounds = [Ground(claim, step.evidence_ids) for step in record.steps for claim in step.claims]
    scene = Perceived(clip.evidence, clip.tracks, clip.people, clip.turns)
    case = Case(record, clip, scene, " ".join(word.text for word in clip.words), [])
    return case, Question(text=record.instruction, grounds=grounds, **fields)


def row(name, writer, cases):
    briefs = [
        Brief(case.record.clip_id, question, case.cited, [], True, case.references, "00") for case, question in cases
    ]
    began, drafts, settings = time.monotonic(), writer.write(briefs), VerifySettings()
    seconds, kept = time.monotonic() - began, []
    for (case, _), draft in zip(cases, drafts, strict=True):
        if isinstance(draft, Draft):
            record = replace(case.record, response=draft.response, steps=draft.steps)
            rewritten = Case(record, case.clip, case.scene, case.transcript, [])
            verdict = verify_record(rewritten, lazy_judge(settings.model), settings.entailment)
            kept += [] if isinstance(verdict, Rejected) else [plain_words(unquoted(draft.response))]
            print(name, getattr(verdict, "reason", "kept"), draft.response, file=sys.stderr)
    pairs = [pair for words in kept for pair in zip(words, words[1:], strict=False)]
    return {
        "writer": name,
        "kept": f"{len(kept)} of {len(cases)}",
        "distinct word pairs": len(set(pairs)),
        "seconds a record": seconds / len(cases),
    }


if __name__ == "__main__":
    dataset = Dataset(sys.argv[1])
    records = sorted(
        (record for record in dataset.records("joint") if not record.options), key=lambda record: fraction(record.id)
    )
    cases = [case_of(record, dataset.clip(record.clip_id)) for record in records[:COUNT]]
    rows = [row("composer", Composer(), cases)]
    for model in sys.argv[2:] or [GenerateSettings().model]:
        store = Store(tempfile.mkdtemp(dir=scratch("writers")))
        stage = Generate(GenerateSettings(writer="local", model=model), EndpointSettings(), store, False)
        rows.append(row(model, stage.load(), cases))
    print_table(rows)
