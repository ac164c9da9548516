"""The mjai protocol: a server, and a bot that plays on any host."""
