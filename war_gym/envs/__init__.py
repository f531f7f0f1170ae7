"""Thin adaptors over the one engine."""
