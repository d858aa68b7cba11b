"""Share of the 8 kept frames inside the right span, on composites of four real clips with unrelated real speech.

python -m benchmarks.relevance [tuning] [exact]
"""

import random
import sys

import numpy as np
from msgspec.structs import replace
from sklearn.preprocessing import normalize

from benchmarks import footage
from benchmarks.shared import print_table
from gift.pipelines.settings import Settings
from gift.runtime.statistics import mean_of
from gift.transforms.embed.frames import blend_of, embed_frames
from gift.transforms.networks.clip_towers import ImageTower
from gift.transforms.score.relevance import ClipContent
from gift.transforms.score.scorer import Scorer
from gift.transforms.score.selection import select_frames
from gift.transforms.transcribe.stage import Transcribe
from tests.shared_data import MEDIA

# Model-labelled questions on what each passage says; none quotes it. The scorer was tuned on the first set alone.
TUNING = {
    "LJ001-0001.flac": "How does the speaker look while comparing printing with other crafts?",
    "LJ001-0003.flac": "Who is on screen when China comes up?",
    "LJ001-0005.flac": "What happens during the remark on movable type made of metal?",
    "LJ001-0007.flac": "What is shown while the first printed Bible is mentioned?",
    "1089-134686-0000.flac": "How do they look while talking about food?",
    "1089-134691-0001.flac": "What is seen when someone's impatience is described?",
}
REPORTED = {
    "LJ001-0001.flac": "What is on screen as the speaker sets printing apart from the rest of the exhibition?",
    "LJ001-0003.flac": "How does the person look when they talk about carved wooden blocks?",
    "LJ001-0005.flac": "Who is in view while the speaker explains when printing was invented?",
    "LJ001-0007.flac": "What can be seen as Gutenberg is named?",
    "1089-134686-0000.flac": "What is their expression while they say what he hoped to eat?",
    "1089-134691-0001.flac": "What happens as we hear of a long wait?",
}
_STRETCH = 10.0


def eight_frames(name):
    frames = footage.whole_clip(footage.video(name)).frames
    return [frames[(2 * at + 1) * len(frames) // 16] for at in range(8)]


def composites(count, tower, settings, described, asked):
    """Each stretch has 8 of the 32 frames. The speech is dealt out apart from the pictures."""
    draw = random.Random(0)
    frames = {name: eight_frames(name) for name in described}
    vectors = {name: embed_frames(tower, [own], [np.eye(8)])[0] for name, own in frames.items()}
    lines = {
        name: footage.whole_clip(MEDIA / "speech" / name, Transcribe(settings.transcribe)).transcript.utterances
        for name in asked
    }
    for _ in range(count):
        seen, said = draw.sample(list(described), 4), draw.sample(list(asked), 4)
        spoken = [
            replace(u, start=u.start + _STRETCH * at, end=u.end + _STRETCH * at)
            for at, name in enumerate(said)
            for u in lines[name]
        ]
        embeddings = np.concatenate([vectors[name] for name in seen])
        if not settings.embed.exact:
            blend = blend_of([frame for name in seen for frame in frames[name]], settings.embed.rate * 4 * _STRETCH)
            embeddings = normalize(blend @ embeddings)
        clip = ClipContent((np.arange(32) + 0.5) * _STRETCH / 8, embeddings, spoken, [])
        at, other = draw.randrange(4), draw.randrange(4)
        yield (
            clip,
            [
                ("seen", f"What happens in the part with {described[seen[at]][0]}?", at),
                ("said", asked[said[other]], other),
            ],
        )


def measure(described, asked, count=60, exact=False):
    settings = Settings()
    embed = replace(settings.embed, exact=exact)
    settings = replace(settings, embed=embed)
    scorer, shares = Scorer(embed, settings.score), {}
    for clip, questions in composites(count, ImageTower(embed.model, exact=exact), settings, described, asked):
        for about, text, stretch in questions:
            choices = {
                "uniform": range(2, 32, 4),
                "CLIP top-k": np.argsort(-clip.embeddings @ scorer.text_tower([text])[0])[:8],
                "gift": select_frames(scorer(clip, [text])[0], clip.times, 8),
            }
            for method, frames in choices.items():
                shares.setdefault(about, {}).setdefault(method, []).append(
                    np.mean([at // 8 == stretch for at in frames])
                )
    return [
        {"question on what is": about} | {m: str(mean_of(own)) for m, own in by.items()} for about, by in shares.items()
    ]


if __name__ == "__main__":
    cases = (footage.FITTING, TUNING) if "tuning" in sys.argv else (footage.HELD_OUT, REPORTED)
    print_table(measure(*cases, exact="exact" in sys.argv))
