"""Decisions: finds the record that each of people's decisions belongs to, though a rebuild changed its id."""
