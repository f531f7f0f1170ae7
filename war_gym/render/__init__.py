"""Games as text, as pictures and as web pages."""
