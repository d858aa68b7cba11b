"""Free text, from a model or a user: split into claims, and held against the whole scene."""
