"""Perception: timed, typed evidence from faces, voices, words, sounds and the scene."""
