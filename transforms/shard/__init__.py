"""Shard: the dataset folder."""
