"""Score: each frame's relevance to each question."""
