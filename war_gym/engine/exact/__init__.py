"""The exact solver: list every position that a small deck can reach, and value each."""
