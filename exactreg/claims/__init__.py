"""Claims about many instances, proved or refuted."""
