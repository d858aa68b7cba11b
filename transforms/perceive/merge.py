"""The stage that joins the perceivers' evidence with the scene and a corpus's labels."""

from collections.abc import Sequence

from gift.schemas.types import Evidence, Timed
from gift.transforms.behaviour.addressees import with_addressee
from gift.transforms.clip import ClipView
from gift.transforms.elements import Perceived
from gift.transforms.engine.stage import Stage
from gift.transforms.perceive.absences import absences
from gift.transforms.perceive.corpus_labels import placed_labels, without_outranked
from gift.transforms.perceive.evidence_ids import with_id
from gift.transforms.perceive.on_people import crowd_evidence, on_people, tracks_of_people
from gift.transforms.perceive.talking_faces import without_speech_movements


def merge_evidence(perceived: Sequence[Evidence], labels: Sequence[Evidence], clip: Timed) -> list[Evidence]:
    kept = without_speech_movements(perceived)
    kept = without_outranked(kept, labels)
    return in_order([with_id(item, clip) for item in (*kept, *placed_labels(labels, perceived, clip))])


def in_order(named: Sequence[Evidence]) -> list[Evidence]:
    distinct = {item.id: item for item in named}
    return sorted(distinct.values(), key=lambda item: (item.start, item.modality, item.cue, item.id))


class MergeEvidence(Stage):
    name = "perceive"

    def __init__(self, perceivers: Sequence[str]) -> None:
        super().__init__()
        self._perceivers = perceivers
        self.needs = ("labels", "transcribe", "people", *perceivers)

    def run(self, clip: ClipView, models: None) -> Perceived:
        parts = [clip.result(name, Perceived) for name in self._perceivers]
        scene, tracks = clip.scene, [track for part in parts for track in part.tracks]
        seen = clip.result("faces", Perceived).tracks if "faces" in self._perceivers else []
        perceived = on_people([item for part in parts for item in part.evidence], seen, scene)
        perceived += absences(clip, perceived, sought_faces="faces" in self._perceivers and not seen)
        evidence = merge_evidence([*perceived, *crowd_evidence(scene)], clip.labels, clip.ref)
        turns = [with_addressee(turn, evidence) for turn in scene.turns]
        return Perceived(evidence, tracks_of_people(tracks, seen, scene), scene.people, turns)
