"""A model proposes questions and their answers, and the scene decides which stand."""
