"""What the records of real conversation are like: how many, how true, and how far text alone answers them."""
