"""Reading, enclosing, comparing and printing numbers."""
