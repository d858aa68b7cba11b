"""The cuts of real scenes: model-labelled, from two frames a second and the frames around each cut.

Times count from the first frame, which in some files comes after the sound begins.
"""

Scenes = dict[str, tuple[float, list[float]]]  # file: (seconds that were labelled, its cuts)

TUNING: Scenes = {
    "talk/split-screen-interview.mp4": (17.0, []),
    "talk/talk-show-small.mp4": (19.9, [4.27, 6.77, 11.6, 19.0]),
    "talk/drama-reverse-shots.mp4": (10.6, [8.68]),
    "talk/film-group.mp4": (14.9, [2.67, 4.77, 5.84]),
    "talk/vertical-interview.mp4": (30.0, [0.2, 6.44, 13.6, 18.36, 28.2]),
    "talk/stage-duo.mp4": (19.5, []),
    "talk/lecture-1.mp4": (40.0, [1.58, 10.25, 16.25, 20.67, 26.25, 32.92]),
    "talk/lecture-2.mp4": (40.0, [5.67, 10.5, 20.75, 31.5, 35.58]),
    "videos/stage.mp4": (9.1, [0.67, 2.77, 7.11]),
    "videos/plant-no-audio.mp4": (8.0, []),
    "videos/drama-04.mp4": (13.0, []),
}
HELD_OUT: Scenes = {
    "talk/film-few-words.mp4": (20.6, [1.67, 3.6, 7.33, 9.77]),
    "talk/film-reverse-shots.mp4": (9.1, [5.2, 7.0, 9.0]),
    "talk/lecture-3.mp4": (30.0, [8.77, 21.17, 25.27]),
    "talk/lecture-4.mp4": (30.0, [0.17, 7.1, 7.43, 16.27, 25.1]),
    "talk/lecture-5.mp4": (30.0, [5.92, 9.83, 12.25, 17.25, 23.58]),
    "talk/office-reverse-shots.mp4": (9.2, [1.44, 7.27]),
    "talk/panel-of-four.mp4": (14.5, []),
    "talk/sitcom-group.mp4": (9.5, [2.5, 5.17]),
    "talk/sitcom-scene.mp4": (29.5, [1.5, 3.17, 4.34, 5.67, 6.67, 7.84, 10.43, 11.93, 14.1, 20.27, 25.11]),
    "talk/split-screen-debate-1080p.mp4": (13.0, []),
    "talk/table-of-three.mp4": (29.5, []),
    "talk/talk-show-mask.mp4": (10.5, []),
}
