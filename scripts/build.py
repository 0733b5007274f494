"""Builds the offline copy for this system in dist/: python scripts/build.py"""

import subprocess
import sys

import qt_libraries
from environment import INTERRUPTED, ROOT, prepare

WORK, OUTPUT = ROOT / "build", ROOT / "dist"
MOST_MEGABYTES = 350


def main() -> None:
    # An environment of its own, so that nothing from the tests' libraries is bundled.
    python = prepare("build", WORK / "venv")
    qt_libraries.provide()  # on Linux they are copied from this system
    recipe = ROOT / "scripts" / "bundle" / "descent-lab.spec"
    options = ["--noconfirm", "--clean", "--log-level=WARN", f"--workpath={WORK}", f"--distpath={OUTPUT}"]
    if subprocess.call([str(python), "-m", "PyInstaller", *options, str(recipe)], cwd=ROOT):
        sys.exit("The build failed. The reason is above.")

    app = OUTPUT / ("Descent Lab.app" if sys.platform == "darwin" else "descent-lab")
    megabytes = sum(path.lstat().st_size for path in app.rglob("*")) / 1e6
    if megabytes > MOST_MEGABYTES:
        sys.exit(f"{app} takes {megabytes:.0f} MB, and the limit is {MOST_MEGABYTES}.")
    print(f"Built {app} ({megabytes:.0f} MB).")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
