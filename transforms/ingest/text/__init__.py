"""Readers for text files as people really save them."""
