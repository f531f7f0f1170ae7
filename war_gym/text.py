"""Keep a name that a user chose from acting as anything but text."""

from collections.abc import Iterable, Sequence
from html import escape


def printable(text: str) -> str:
    """Spell out control characters, which could steer a terminal or break a row."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def spreadsheet_safe(text: str) -> str:
    """Mark as text what a spreadsheet would take for a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def html_table(caption: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table for a notebook. Its classes keep MathJax from reading a name as a formula."""

    def cells(tag: str, texts: Sequence[str]) -> str:
        return "".join(f"<{tag}>{escape(printable(text))}</{tag}>" for text in texts)

    body = "".join(f"<tr>{cells('td', row)}</tr>" for row in rows)
    return (
        f'<table class="tex2jax_ignore mathjax_ignore">{cells("caption", [caption])}'
        f"<thead><tr>{cells('th', header)}</tr></thead><tbody>{body}</tbody></table>"
    )
