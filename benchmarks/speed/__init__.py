"""`make bench`: gift beside a plain script, Data-Juicer and its own models' floor."""
