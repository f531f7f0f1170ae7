"""The game itself: its records, its chance, its rules, and the two-player short cuts."""
