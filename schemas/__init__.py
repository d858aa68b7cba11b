"""Data only: the stored types, the JSON Schemas that follow from them, migrations and the reader."""
