"""English: how evidence is put into words, and how words name evidence."""
