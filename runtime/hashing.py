"""Stable hashes: the same value gives the same id in every process and release."""

import hashlib
import random
from typing import BinaryIO

import msgspec


def digest(*values: object, length: int = 16) -> str:
    return hashlib.sha256(msgspec.json.encode(values, order="sorted")).hexdigest()[:length]


def fraction(*values: object) -> float:
    """A number in [0, 1), uniform over values."""
    return int(digest(*values, length=13), 16) / 16**13


def seeded(*values: object) -> random.Random:
    return random.Random(digest(*values))


def checksum(stream: BinaryIO) -> str:
    sha = hashlib.sha256()
    while block := stream.read(1 << 20):
        sha.update(block)
    return sha.hexdigest()
