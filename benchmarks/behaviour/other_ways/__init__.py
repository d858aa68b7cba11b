"""Other ways to read nods, looks and smiles, from the measures in a build's work folder."""
