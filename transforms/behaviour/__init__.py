"""Behaviour: what people do with their heads and eyes, read from the measures that the face perceiver keeps."""
