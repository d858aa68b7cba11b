"""Fits the face head: `python -m fitting.faces`."""

import numpy as np

from fitting import face_data
from fitting.linear_head import fit


def main() -> None:
    data = face_data.faces("train")
    seen = ~np.isnan(data["x"][:, 0])
    x, labels = data["x"][seen], data["label"][seen]
    groups = np.unique(x[:, :8].round(3), axis=0, return_inverse=True)[1]  # FER-2013 repeats some pictures.
    licence = "FER-2013 was published for a research contest and states no licence: research use"
    fit("face", x, labels, groups, encoder=face_data.FACE_ENCODER, trained_on="FER-2013", licence=licence)


if __name__ == "__main__":
    main()
