"""A made-up conversation, and datasets built from it without models."""
