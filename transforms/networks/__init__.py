"""Pretrained networks: arrays in, arrays out."""
