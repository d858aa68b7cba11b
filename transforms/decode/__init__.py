"""Decode: clips with candidate frames, true times and 16 kHz sound."""
