"""Embed: one unit vector a frame."""
