"""Nods, looks, smiles and other visible cues, against labels that a model made from frame strips."""
