"""Diarise: who speaks when, as far as one clip's sound can tell."""
