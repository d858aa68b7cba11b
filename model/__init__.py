"""VEGAS: modules, training and evaluation. Reads shards; knows nothing of Beam."""
