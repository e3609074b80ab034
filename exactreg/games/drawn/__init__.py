"""The games in which nature draws the contexts (chapters 7 to 9)."""
