"""Generate: records written from evidence."""
