"""One pass of a speech encoder over each clip, which the voice and sounds perceivers share."""
