"""Making a model stronger by playing against itself."""
