"""`gift show`: a source's people and dialogue, read from what is stored. Nothing here computes a stage."""
