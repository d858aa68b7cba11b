"""One fold's training and answers. Each result is kept, so that the benchmark can resume."""

from collections.abc import Callable
from pathlib import Path

import msgspec
import torch
from msgspec.structs import replace

import gift
from benchmarks.learning.folds import FOLDS, fold_dataset
from benchmarks.shared import scratch
from gift.learning import cases as ablation
from gift.learning.cases import Case, Reply, cases_of
from gift.learning.run_answers import case_example, run_replies
from gift.learning.scores import Scored, scored
from gift.model.features import Features
from gift.model.questions import clips_of
from gift.model.settings import PRESETS
from gift.model.trained import inference_device, load_vegas
from gift.model.vegas import Vegas
from gift.runtime import resources
from gift.schemas.prompt import letter_of
from gift.settings import resolve

UNTUNED_BY_TEXT, UNTUNED_BY_LETTER = "untuned, by the option's text", "untuned, by its letter"
FRAME_CHOICES = (ablation.ALL, ablation.UNIFORM_FRAMES, ablation.SCORED_FRAMES)


def fold_rows(fold: int, name: str, preset: str, settings: dict[str, str], shares: tuple[float, ...]) -> list[Scored]:
    torch.set_num_threads(max(1, resources.cores() // len(FOLDS)))
    own = Fold(fold, name, preset, settings)
    return own.whole() + own.untuned() + [row for share in shares for row in own.part(share)]


class Fold:
    def __init__(self, fold: int, name: str, preset: str, settings: dict[str, str]) -> None:
        self._folder, self._preset, self._settings = scratch(f"learning/{name}/fold-{fold}"), preset, settings
        self._dataset = fold_dataset(fold)
        self._records = list(self._dataset.records(split="test"))
        self._choices = [record for record in self._records if record.options]

    def whole(self) -> list[Scored]:
        def answer() -> list[Scored]:
            conditions = (ablation.QUESTION_ALONE, ablation.SUBTITLES, ablation.ALL, ablation.OTHER_CLIP)
            seen = [record for record in self._choices if "video" in record.modalities]
            cases = cases_of(self._dataset, self._choices, conditions) + cases_of(
                self._dataset, seen, FRAME_CHOICES[1:]
            )
            model = self._trained(1.0)
            return self._scored(model, cases) + self._frames_on_target(model)

        return self._kept("whole", answer)

    def part(self, share: float) -> list[Scored]:
        def answer() -> list[Scored]:
            rows = self._scored(self._trained(share), cases_of(self._dataset, self._choices, [ablation.ALL]))
            return [replace(row, condition=f"trained on {share:.0%}") for row in rows]

        return self._kept(f"share {share}", answer)

    def untuned(self) -> list[Scored]:
        """The backbone was taught to answer with a letter, so it is tried both ways."""

        def answer() -> list[Scored]:
            model = Vegas(resolve(PRESETS[self._preset], None, self._settings).model).place(inference_device())
            cases = cases_of(self._dataset, self._choices, [ablation.ALL])
            rows = [replace(row, condition=UNTUNED_BY_TEXT) for row in self._scored(model, cases)]
            features = self._features(model)
            for case in cases:
                row = scored(case, Reply(_likeliest_letter(model, features, case)), {})
                rows.append(replace(row, condition=UNTUNED_BY_LETTER))
            return rows

        return self._kept("untuned", answer)

    def _trained(self, share: float) -> Vegas:
        run = self._folder / f"run-{share}"
        if not run.exists():
            run.mkdir()
            (run / "cache").symlink_to(scratch("learning/features"))
        gift.train(self._dataset.location, run, preset=self._preset, settings=self._settings | {"data_share": share})
        return load_vegas(run)

    def _features(self, model: Vegas) -> Features:
        features = Features(scratch("learning/features"), model.sizes, model.backbone, model.device)
        features.take_clips(self._dataset, "test", {name for record in self._records for name in clips_of(record)})
        return features

    def _scored(self, model: Vegas, cases: list[Case]) -> list[Scored]:
        replies = run_replies(model, self._features(model), self._dataset, cases)
        return [scored(case, reply._replace(frames=()), {}) for case, reply in zip(cases, replies, strict=True)]

    @torch.no_grad()
    def _frames_on_target(self, model: Vegas) -> list[Scored]:
        """Of the open records whose answer lies in known frames. Nothing is generated."""
        records = [own for own in self._records if own.target_frames and not own.options and own.kind != "traits"]
        features, rows = self._features(model), []
        features.encode_hints(record.instruction for record in records)
        for case in cases_of(self._dataset, records, FRAME_CHOICES):
            frames = model.select(case_example(model, features, case)).frames
            row = scored(case, Reply("", frames=frames), {})
            rows.append(replace(row, task="composites" if case.record.composite else "one clip"))
        return rows

    def _kept(self, name: str, compute: Callable[[], list[Scored]]) -> list[Scored]:
        path: Path = self._folder / f"{name}.json"
        if not path.exists():
            path.write_bytes(msgspec.json.encode(compute()))
        return msgspec.json.decode(path.read_bytes(), type=list[Scored])


@torch.no_grad()
def _likeliest_letter(model: Vegas, features: Features, case: Case) -> str:
    example, backbone = case_example(model, features, case), model.backbone
    options = [*example.options[:-1], f"{example.options[-1]}\nAnswer with the letter."]
    prompt = model.prompt(example._replace(options=options)).embeddings
    prompt = torch.cat([prompt, backbone.embed(backbone.text_tokens(" Answer:"))])
    logits = model.head(model.llm(inputs_embeds=prompt[None]).last_hidden_state[0, -1])
    letters = [backbone.text_tokens(f" {letter_of(at)}")[0] for at in range(len(options))]
    return example.options[int(logits[letters].argmax())]
