"""Review: a local page for watching each record's clip, and accepting, rejecting or editing it."""
