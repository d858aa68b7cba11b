"""Ingest: one source per distinct content, with its subtitles and annotations."""
