"""Fits the weights that gift ships."""
