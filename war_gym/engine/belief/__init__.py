"""What a seat remembers, and games that fit it."""
