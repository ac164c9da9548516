"""Generations of self-play, training and gating."""
