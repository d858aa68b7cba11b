"""Verify: hold each record against its evidence."""
