"""Players: rules of thumb and trained models."""
