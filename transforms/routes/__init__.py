"""The ways in which a chat request reaches a model: an endpoint, a local model, or files."""
