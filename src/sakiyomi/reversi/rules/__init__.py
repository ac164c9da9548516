"""Bitboards, the exact solver, and `Board`."""
