"""Train, play and explain neural game AIs."""

import os

__version__ = "0.1.0"

# ONNX Runtime otherwise reports its use to Microsoft, and reads this only as it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
