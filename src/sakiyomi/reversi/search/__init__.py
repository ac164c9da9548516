"""Tree search, and the models that guide it."""
