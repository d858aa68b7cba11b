"""Transcribe: timed words and their language."""
