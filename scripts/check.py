"""Runs every check, and installs the tools first if need be: python scripts/check.py"""

import os
import subprocess
import sys

import qt_libraries
from environment import INTERRUPTED, ROOT, prepare

# pyproject.toml says what each one covers.
CHECKS = (
    ("ruff", "check"),
    ("ruff", "format", "--check"),
    ("mypy",),
    ("lint-imports", "--no-logo"),
    ("python", "scripts/translations.py", "check"),
    ("pytest", "-q", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"),
)


def main() -> int:
    tools = prepare("dev").parent
    qt_libraries.provide()
    # pytest's workers are sent their paths in UTF-8, and on Windows would read them in the local code page.
    os.environ["PYTHONIOENCODING"] = "utf-8"
    failed = []
    for tool, *options in CHECKS:
        print(f"\n== {(name := ' '.join([tool, *options]))}", flush=True)
        if subprocess.call([tools / tool, *options], cwd=ROOT):
            failed.append(name)
    print(f"\nFailed: {', '.join(failed)}." if failed else "\nEvery check passed.")
    return int(bool(failed))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
