"""Questions: imported ones, and ones that the evidence can answer."""
