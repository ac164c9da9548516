"""Measuring strength: duplicate matches, and statistics of any games."""
