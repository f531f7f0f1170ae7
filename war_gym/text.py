"""Keep a name that a user chose from acting as anything but text."""


def printable(text: str) -> str:
    """Spell out control characters, which could steer a terminal or break a row."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def spreadsheet_safe(text: str) -> str:
    """Mark as text what a spreadsheet would take for a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
