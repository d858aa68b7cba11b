"""Training, evaluating and asking, where they join VEGAS to the dataset's stages."""
