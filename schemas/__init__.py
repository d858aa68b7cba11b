"""What gift stores: JSON Schemas, typed records, Arrow schemas and the dataset reader."""
