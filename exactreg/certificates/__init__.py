"""Proofs on disk, and a checker that shares no code with the searches."""
