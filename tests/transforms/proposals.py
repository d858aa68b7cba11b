"""Model-written replies about the synthetic scene of clip 2, and ways to spoil them."""

import json
from pathlib import Path

CLIP = 2
_REPLY = Path(__file__).parents[1] / "fixtures" / "proposals" / "reply.json"


def sound_reply():
    return json.loads(_REPLY.read_text(encoding="utf-8"))


def proposal(**changes):
    return sound_reply()["records"][0] | changes


def with_observation(number, **changes):
    spoiled = proposal()
    spoiled["observations"][number] |= changes
    return spoiled


def scene_of(request):
    """The data in the user's message, which comes after any frames."""
    content = request["messages"][-1]["content"]
    return json.loads(content if isinstance(content, str) else content[-1]["text"])
