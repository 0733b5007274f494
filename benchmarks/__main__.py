"""Measures Descent Lab and prints one Markdown table. A ratio above 1 is in our favour."""

import argparse
import compileall
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.row import HEADING
from benchmarks.tables import SEED_VARIABLE

# Each is a module here with `measure(quick: bool) -> Iterator[Row]`.
SECTIONS = [
    *("fits", "methods", "command", "intelex", "reading", "guesses", "column_guesses", "analysis"),
    *("validation", "ranges", "coach", "improve", "files", "work", "marking", "plots", "growth", "window"),
]
# These pin OpenBLAS to an older processor, and it reads them as it loads.
PINS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


def main() -> int:
    if any(name in os.environ for name in PINS):
        unpinned = {name: value for name, value in os.environ.items() if name not in PINS}
        return subprocess.call([sys.executable, "-m", "benchmarks", *sys.argv[1:]], env=unpinned)
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}")
    parser.add_argument("--quick", action="store_true", help="smaller tables, which the targets are not for")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other tables")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section named {min(unknown)}")
    os.environ[SEED_VARIABLE] = str(options.seed)
    for package in ("core", "gui"):  # as on any start but the first, and as the peers' files are
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    print(HEADING, flush=True)
    for section in options.sections or SECTIONS:
        for row in import_module(f"benchmarks.{section}").measure(options.quick):
            print(row, flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
