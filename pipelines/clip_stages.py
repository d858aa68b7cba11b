"""Which stages a plan runs on each clip, in order."""

from collections.abc import Callable, Sequence

from gift.pipelines.settings import Settings
from gift.pipelines.stages import STAGES
from gift.runtime.errors import BugError
from gift.transforms.clip import FACTS, MEDIA_PARTS
from gift.transforms.diarise.stage import DiarisationModels, Diarise
from gift.transforms.embed.stage import Embed
from gift.transforms.engine.cache import CachedStage
from gift.transforms.engine.stage import Stage
from gift.transforms.engine.store import Store
from gift.transforms.generate.stage import Generate
from gift.transforms.people.appearance import Appearance, AppearanceModels
from gift.transforms.people.stage import People
from gift.transforms.people.thresholds import Thresholds
from gift.transforms.perceive.faces import Faces
from gift.transforms.perceive.registry import perception_stages
from gift.transforms.propose.stage import Propose
from gift.transforms.questions.stage import Questions
from gift.transforms.score.stage import Score
from gift.transforms.select.fingerprint import Fingerprint
from gift.transforms.transcribe.stage import Transcribe
from gift.transforms.verify.stage import Verify


def stages_until(settings: Settings, store: Store, until: str) -> list[Stage]:
    makers: dict[str, Callable[[], Sequence[Stage]]] = {
        "transcribe": lambda: [Transcribe(settings.transcribe), _diarise(settings)],
        "embed": lambda: [Embed(settings.embed)],
        "people": lambda: _people(settings),
        "perceive": lambda: perception_stages(settings.perceive, settings.embed),
        "questions": lambda: [Questions(settings.questions), *_propose(settings, store)],
        "score": lambda: [_score(settings)],
        "generate": lambda: [_generate(settings, store)],
        "verify": lambda: [Verify(settings.verify)],
        "shard": lambda: [Fingerprint()],
    }
    stages: list[Stage] = []
    for name in STAGES:
        if name in makers:
            stages.extend(makers[name]())
        if name == until:
            break
    return stages


def bind(stages: Sequence[Stage], store: Store) -> list[CachedStage]:
    """Binding a stage fetches its models, so a missing one, like a mistyped need, stops the run before any work."""
    available = {*MEDIA_PARTS, *FACTS}
    for stage in stages:
        if unknown := set(stage.needs) - available:
            raise BugError(f"The stage {stage.name} needs `{min(unknown)}`, which no earlier stage gives.")
        available.add(stage.name)
    return [CachedStage(stage, store) for stage in stages]


def _diarise(settings: Settings) -> Diarise:
    return Diarise(DiarisationModels(settings.people.segmentation_model, settings.transcribe.speaker_model))


def _people(settings: Settings) -> list[Stage]:
    people, faces = settings.people, settings.perceive.faces
    thresholds = Thresholds(people.leniency, settings.transcribe.speaker_distance, people.confidence)
    seeing = [Faces(faces), Appearance(AppearanceModels(people.appearance_model, people.clothes_model))]
    return [*seeing, People(thresholds, with_faces=True)] if faces.enabled else [People(thresholds, with_faces=False)]


def _propose(settings: Settings, store: Store) -> list[Stage]:
    if settings.propose.route is None:
        return []
    return [Propose(settings.propose, settings.questions, settings.verify, settings.endpoint, store)]


def _score(settings: Settings) -> Score:
    if settings.score.sampler is None:
        return Score(settings.score, settings.embed)
    from gift.pipelines.learned_scorer import learned_scorer  # It imports torch.

    return Score(settings.score, settings.embed, learned_scorer(settings.score.sampler, settings.embed))


def _generate(settings: Settings, store: Store) -> Generate:
    return Generate(settings.generate, settings.endpoint, store, settings.questions.imported_options)
