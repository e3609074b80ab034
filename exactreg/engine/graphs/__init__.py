"""The graphs of states that a sweep runs over."""
