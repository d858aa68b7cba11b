"""Verify: hold each record against its evidence, then select across the corpus."""
