"""Games in which a person takes seat 0, in the terminal or in a browser."""
