"""Beam graphs and runner options. Wiring only."""
