"""The whole test suite: formatting, lint, types, the direction of imports, and pytest. Arguments go to pytest.

The browser tests run where `chromium` is on the path.
"""

import shutil
import subprocess
import sys
from pathlib import Path

TOOLS = Path(sys.executable).parent
SKIPPED = [] if shutil.which("chromium") else ["-m", "not browser"]
COMMANDS = (
    ["ruff", "format", "--check"],
    ["ruff", "check"],
    ["mypy"],
    ["lint-imports"],
    ["pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile", *SKIPPED, *sys.argv[1:]],
)

for tool, *arguments in COMMANDS:
    if status := subprocess.call([TOOLS / tool, *arguments], cwd=Path(__file__).parent.parent):
        sys.exit(status)
