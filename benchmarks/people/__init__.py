"""Who is there and who says what, against scenes whose truth is known."""
