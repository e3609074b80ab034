"""Proofs on disk, and the file that checks them."""
