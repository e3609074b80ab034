"""Tables and classes on disk."""
