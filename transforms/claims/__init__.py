"""Claims: what a step asserts, as data, and how that is looked up in a scene."""
