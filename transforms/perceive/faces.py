"""The face perceiver: each face through its shot, the expression that it shows, and by which cues."""

from typing import TYPE_CHECKING

from gift.runtime import ffmpeg
from gift.transforms.clip import ClipView
from gift.transforms.decode.source_files import source_file
from gift.transforms.elements import ClipRef
from gift.transforms.engine.backends import Backend
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.networks.catalogue import locate, revision
from gift.transforms.perceive.classifiers import classifier_revisions
from gift.transforms.perceive.head_series import TrackedHeads
from gift.transforms.settings import FaceSettings

if TYPE_CHECKING:
    from gift.transforms.perceive.face_evidence import FaceReader


class Faces(Stage):
    name = "faces"
    needs = ("timeline", "frames", "source")
    backend = Backend(("ai-edge-litert", "opencv-python-headless", "onnxruntime", "torch"), on_cpu="int8")
    memory = Memory(models=0.1, batch=0.3)
    thread_safe = True
    stays_on_cpu = True
    settings: FaceSettings

    def revisions(self) -> dict[str, str]:
        locate(self.settings.detector)  # A wheel's revision is known without fetching it.
        return {"faces": revision(self.settings.detector)} | classifier_revisions("expression", self.settings.model)

    def inputs(self, ref: ClipRef) -> object:
        return ffmpeg.version()

    def load(self) -> "FaceReader":
        from gift.transforms.perceive.face_evidence import FaceReader

        return FaceReader(self.settings)

    def without_models(self, clip: ClipView) -> TrackedHeads | None:
        return None if clip.timeline.frame_times else TrackedHeads([])

    def run(self, clip: ClipView, models: "FaceReader") -> TrackedHeads:
        from gift.transforms.decode.frames import FrameRequest, stored_frame, with_frames

        (uri, picture), timeline = clip.source, clip.timeline
        if clip.ref.media == "image" or picture is None:
            return models.read_picture(stored_frame(clip.frames[0]))
        with source_file(clip.ref.source_id, uri) as path:
            size = self.settings.frame_size
            request = FrameRequest(
                path, picture, clip.ref, timeline.preview_times, clip.frames[0], size, timeline.blank
            )
            return with_frames(request, lambda frames: models.read(frames, timeline.shots))
