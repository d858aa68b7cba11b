"""What every stage shares: its declaration, the cache, batching, counting and failure handling."""
