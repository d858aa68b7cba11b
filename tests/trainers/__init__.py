"""Exports, proved by the trainers that they are for."""
