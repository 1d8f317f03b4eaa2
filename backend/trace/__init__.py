"""The trace driver: it takes a first mate through a voyage, and times each claim."""
