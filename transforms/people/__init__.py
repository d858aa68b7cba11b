"""People: who is there through a whole source, and who says what to whom."""
