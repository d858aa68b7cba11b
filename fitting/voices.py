"""Fits the voice head: `python -m fitting.voices`."""

import numpy as np

from fitting import voice_data
from fitting.linear_head import fit


def main() -> None:
    data = voice_data.voices()
    fitting = np.isin(data["actor"], voice_data.FITTING_ACTORS)
    card = {"encoder": voice_data.VOICE_ENCODER, "trained_on": "RAVDESS, actors 1-12", "licence": "CC BY-NC-SA 4.0"}
    fit("voice", data["x"][fitting], data["label"][fitting], data["actor"][fitting], **card)


if __name__ == "__main__":
    main()
