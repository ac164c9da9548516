"""Tenhou's four-player rules, as Numba kernels over plain records."""
