"""Phrases that many messages share."""


def counted(count: int, one: str, several: str = "") -> str:
    """Such as "1 round" or "2 rounds"."""
    return f"{count} {one if count == 1 else several or one + 's'}"
