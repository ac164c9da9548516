"""The mahjong networks, one to a file. Each maps an observation to log-probabilities over the action table."""
