"""The whole test suite: formatting, lint, types, the direction of imports, and pytest. Arguments go to pytest."""

import subprocess
import sys
from pathlib import Path

TOOLS = Path(sys.executable).parent
COMMANDS = (["ruff", "format", "--check"], ["ruff", "check"], ["mypy"], ["lint-imports"], ["pytest", *sys.argv[1:]])

for tool, *arguments in COMMANDS:
    if status := subprocess.call([TOOLS / tool, *arguments], cwd=Path(__file__).parent.parent):
        sys.exit(status)
