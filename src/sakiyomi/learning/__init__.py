"""What training any game's networks shares. Only `model_file` and `settings` work without PyTorch."""
