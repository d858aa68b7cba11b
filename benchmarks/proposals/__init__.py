"""What a proposing model's records are like, and what the scene does with them, by the route through files."""
