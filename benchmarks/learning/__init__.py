"""From raw video to a better model: builds the real footage, trains on one fold, and tests on the other."""
