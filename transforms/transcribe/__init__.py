"""Transcribe: timed words, language and speaker turns."""
