"""What one clip holds of its people, small enough that a whole source's fits in memory."""

from dataclasses import dataclass

from gift.schemas.types import Span
from gift.transforms.clip import ClipView
from gift.transforms.diarise.bands import stored_levels
from gift.transforms.elements import Diarised, Looks, Transcript
from gift.transforms.people.crowds import crowd_shots, is_in_background
from gift.transforms.people.faces import Face, faces_of
from gift.transforms.people.lips import Fit, LipPredictor, fits
from gift.transforms.people.ties import Heard, heard_in


@dataclass(frozen=True)
class Observed:
    span: Span
    shots: list[Span]
    frame_times: list[float]
    transcript: Transcript
    heard: Heard
    faces: list[Face]  # In time order, pictures of faces among them.
    crowds: list[Span]
    background: set[Face]
    fits: dict[str, list[Fit]]  # By track.


def observe(clip: ClipView, number: int, lips: LipPredictor, *, with_faces: bool) -> Observed:
    looks = clip.result("appearance", Looks) if with_faces else Looks([])
    diarised, shots = clip.result("diarise", Diarised), clip.timeline.shots_of(clip.ref)
    faces = faces_of(looks.looks, number, clip.timeline.shots)
    living = [face for face in faces if face.look.is_alive]
    crowds = crowd_shots(living, shots, looks.crowds)
    heard, levels = heard_in(diarised, clip.transcript), stored_levels(diarised.band_levels)

    def fits_of(face: Face) -> list[Fit]:
        if not len(levels):
            return []
        return list(fits(face.look.series, face.look.face_pixels, heard.pieces, levels, clip.ref.start, lips))

    return Observed(
        span=Span(clip.ref.start, clip.ref.end),
        shots=shots,
        frame_times=clip.timeline.frame_times,
        transcript=clip.transcript,
        heard=heard,
        faces=faces,
        crowds=crowds,
        background={face for face in living if is_in_background(face, living, crowds)},
        fits={face.name: fits_of(face) for face in living},
    )
