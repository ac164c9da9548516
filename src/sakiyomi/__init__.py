"""Train, play and explain neural game AIs."""

__version__ = "0.1.0"
