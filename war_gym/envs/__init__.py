"""Thin adaptors over the one engine, and drawing."""
