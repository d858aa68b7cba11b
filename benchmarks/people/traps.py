"""Composed scenes in which a face in view does not own the voice, or is no person."""

from pathlib import Path

from msgspec.structs import replace

from benchmarks.people.editing import Excerpt, Shot, Size, as_filmed, edit
from benchmarks.people.truth import UNSURE, Scene, labelled
from tests.shared_data import MEDIA

_SIZE = Size(960, 540)


def tuning() -> list[Scene]:
    polo, desk, lilac, blouse, bob, silent, lectern = (
        _footage(MEDIA / "videos" / f"{name}.mp4")
        for name in (
            "monologue-01",
            "monologue-03",
            "monologue-04",
            "address-04",
            "drama-04",
            "expressions-close-up",
            "address-two-people",
        )
    )
    listener = Excerpt(lectern, 0, 8.6, (0.05, 0.1, 0.47, 0.65))
    scenes = {
        "narrator-over-listener": [Shot(Excerpt(polo, 1.2, 9.8), (listener,))],
        "narrator-over-silent-face": [Shot(Excerpt(lilac, 0, 17), (Excerpt(silent, 1.5, 18.5),))],
        "dubbed-man": [Shot(Excerpt(polo, 1.2, 10), (Excerpt(lilac, 6, 14.8),))],
        "dubbed-woman": [Shot(Excerpt(blouse, 0, 6.4), (Excerpt(bob, 2.8, 9.2),))],
        # A reaction is one of the listener's own pauses, slowed.
        "reverse-shots-two-men": [
            as_filmed(lilac, 0, 4.2),
            as_filmed(polo, 1.2, 5),
            as_filmed(lilac, 6, 10),
            Shot(Excerpt(lilac, 10, 12.8), (Excerpt(polo, 0, 1.1),)),
            as_filmed(polo, 5.1, 10),
            as_filmed(lilac, 12.8, 17.2),
        ],
        "reverse-shots-man-and-woman": [
            as_filmed(desk, 0, 2.52),
            as_filmed(blouse, 0, 3.6),
            Shot(Excerpt(blouse, 3.6, 5.4), (Excerpt(desk, 5.85, 6.7),)),
            as_filmed(blouse, 5.4, 6.6),
            as_filmed(desk, 2.52, 7.8),
        ],
        "photo-beside-man": [
            Shot(Excerpt(lilac, 0, 12.8), (Excerpt(blouse, 0.5, 0.5), Excerpt(lilac, 0, 12.8, (0.2, 0, 0.75, 1))))
        ],
        "photo-beside-woman": [Shot(Excerpt(blouse, 0, 6.6), (Excerpt(blouse, 0, 6.6), Excerpt(polo, 0.5, 0.5)))],
    }
    return [edit(name, shots, _SIZE) for name, shots in scenes.items()]


def held_out() -> list[Scene]:
    suit, beard, lace, panel, debate = (
        _footage(MEDIA / "talk" / f"{name}.mp4")
        for name in ("lecture-3", "lecture-4", "lecture-5", "panel-of-four", "split-screen-debate-1080p")
    )
    top_listener = Excerpt(panel, 8.6, 14.8, (0.15, 0.02, 0.47, 0.36))
    bottom_listener = Excerpt(panel, 1, 9, (0.15, 0.4, 0.47, 0.72))
    pause = Excerpt(beard, 7.2, 8.7)
    scenes = {
        "woman-narrates-over-listener": [Shot(Excerpt(lace, 18.2, 24.4), (top_listener,))],
        "man-narrates-over-listener": [Shot(Excerpt(suit, 18.8, 26.8), (bottom_listener,))],
        "man-dubbed-by-man": [Shot(Excerpt(suit, 26.8, 37), (Excerpt(beard, 27.2, 37.4),))],
        "woman-dubbed-by-man": [Shot(Excerpt(beard, 11.1, 18.9), (Excerpt(lace, 28.7, 36.5),))],
        "reverse-shots-two-lecturers": [
            as_filmed(beard, 2.2, 7.2),
            as_filmed(suit, 2.2, 8.4),
            Shot(Excerpt(suit, 18.8, 21.8), (pause,)),
            as_filmed(beard, 27.2, 33),
            as_filmed(suit, 22.2, 26.2),
            as_filmed(beard, 33, 38),
        ],
        "reverse-shots-woman-and-man": [
            as_filmed(lace, 18.1, 22.1),
            as_filmed(beard, 18.3, 24.7),
            as_filmed(lace, 28.6, 32.8),
            Shot(Excerpt(lace, 22.2, 25), (pause,)),
            as_filmed(beard, 38, 45),
            as_filmed(lace, 36.7, 42.7),
        ],
        "photo-beside-bearded-lecturer": [
            Shot(
                Excerpt(beard, 27.2, 41),
                (Excerpt(beard, 27.2, 41, (0.2, 0, 0.8, 1)), Excerpt(debate, 2.9, 2.9, (0.55, 0.05, 0.98, 0.7))),
            )
        ],
        "photo-beside-woman-lecturer": [
            Shot(
                Excerpt(lace, 28.7, 36.5),
                (Excerpt(suit, 23.6, 23.6, (0.2, 0, 0.7, 1)), Excerpt(lace, 28.7, 36.5, (0.1, 0, 0.6, 1))),
            )
        ],
    }
    return [edit(name, shots, _SIZE) for name, shots in scenes.items()]


def _footage(video: Path) -> Scene:
    """Its people are named after it, so that they stay apart from another video's."""
    truth = labelled(video).truth

    def own(person: str) -> str:
        return person if person == UNSURE else f"{video.stem}/{person}"

    return Scene(
        video,
        replace(
            truth,
            people={own(name): person for name, person in truth.people.items()},
            sightings=[sighting._replace(person=own(sighting.person)) for sighting in truth.sightings],
            speech=[speech._replace(person=own(speech.person)) for speech in truth.speech],
        ),
    )
