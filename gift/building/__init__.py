"""What the launcher does around the graph: checks, publishing, estimates and changes to a built dataset."""
