"""What an open answer is scored by."""

from collections import Counter

from gift.checking.scenes import Scenes
from gift.learning.judge import Judge
from gift.learning.scores import Metric
from gift.runtime.errors import SetupError
from gift.runtime.text import plain_words
from gift.schemas.dataset import Dataset
from gift.schemas.ids import source_of, span_of
from gift.schemas.types import Record
from gift.transforms.networks.entailment import Entailment
from gift.transforms.networks.sentence_encoder import SentenceEncoder
from gift.transforms.settings import ScoreSettings, VerifySettings
from gift.transforms.verify.free_text.reading import Reading
from gift.transforms.wording.terms import sentences_of


def open_metrics(dataset: Dataset, judge: Judge | None, notices: list[str]) -> dict[str, Metric]:
    """What keeps a metric from being given is added to `notices`."""
    sentences, entailment = SentenceEncoder(ScoreSettings().text_model), Entailment(VerifySettings().model)

    def similarity(record: Record, answer: str) -> float:
        first, second = sentences([record.response, answer])
        return max(0.0, float(first @ second))

    def entailed(record: Record, answer: str) -> float:
        return float(entailment([record.response], [answer])[0, 0]) if answer else 0.0

    metrics: dict[str, Metric] = {"similarity": similarity, "entailment": entailed, "word overlap": word_overlap}
    if dataset.manifest.format_version > 1:
        metrics["steps supported"] = steps_supported(Scenes(dataset.location))
    else:
        notices.append(f"An earlier release built {dataset.location}, without people, so no steps are checked.")
    return metrics | ({"judge": _until_it_fails(judge, notices)} if judge else {})


def word_overlap(record: Record, answer: str) -> float:
    """F1 over words. It rewards wording, so it only ever stands beside the other metrics."""
    wanted, given = Counter(plain_words(record.response)), Counter(plain_words(answer))
    return 2 * (wanted & given).total() / max(1, wanted.total() + given.total())


def steps_supported(scenes: Scenes) -> Metric:
    """The share of an answer's sentences that `gift check` supports, in the record's own clip."""

    def share(record: Record, answer: str) -> float:
        span = span_of(record.clip_id)
        reading = Reading(scenes.checker(source_of(record.clip_id), span.start, span.end))
        reading.false_premise(record.instruction)  # The answer's "they" reaches back into the question.
        verdicts = [reading.step(sentence).verdict for sentence in sentences_of(answer)]
        return verdicts.count("supported") / max(1, len(verdicts))

    return share


def _until_it_fails(judge: Judge, notices: list[str]) -> Metric:
    has_failed = False

    def verdict(record: Record, answer: str) -> float | None:
        nonlocal has_failed
        try:
            return None if has_failed else judge(record.instruction, record.response, answer)
        except SetupError as error:
            has_failed = True
            notices.append(f"The judge failed, so its score covers only the answers before that. {error}")
            return None

    return verdict
