"""The game itself, compiled with Numba. Internal: docs/architecture.md is the guide."""
