"""Fetching and running pretrained models."""
