"""Builds the offline copy for this system in dist/, and on Windows its installer: python scripts/build.py"""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import qt_libraries
from environment import INTERRUPTED, ROOT, prepare

WORK, OUTPUT, RECIPES = ROOT / "build", ROOT / "dist", ROOT / "scripts" / "bundle"
MAX_MEGABYTES = {"win32": 190, "linux": 250}.get(sys.platform, 350)


def build_folder() -> Path:
    # An environment of its own, so that nothing from the tests' libraries is bundled.
    python = prepare("build", WORK / "venv")
    qt_libraries.provide()  # on Linux they are copied from this system
    options = ["--noconfirm", "--clean", "--log-level=WARN", f"--workpath={WORK}", f"--distpath={OUTPUT}"]
    if subprocess.call([python, "-m", "PyInstaller", *options, RECIPES / "descent-lab.spec"], cwd=ROOT):
        sys.exit("The build failed. The reason is above.")

    app = OUTPUT / ("Descent Lab.app" if sys.platform == "darwin" else "descent-lab")
    megabytes = sum(path.lstat().st_size for path in app.rglob("*")) / 1e6
    if megabytes > MAX_MEGABYTES:
        sys.exit(f"{app} takes {megabytes:.0f} MB, and the limit is {MAX_MEGABYTES}.")
    print(f"Built {app} ({megabytes:.0f} MB).")
    return app


def build_installer(app: Path) -> None:
    usual_place = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    if not (makensis := shutil.which("makensis") or shutil.which("makensis", path=usual_place)):
        sys.exit("The installer needs NSIS. Install it with `winget install NSIS.NSIS`, then run this again.")
    version = runpy.run_path(str(ROOT / "core" / "__init__.py"))["__version__"]
    installer, uninstaller = OUTPUT / f"descent-lab-{version}-setup.exe", WORK / "Uninstall.exe"
    icon = WORK / "descent-lab" / "icon.ico"
    values = {"APP": app, "UNINSTALLER": uninstaller, "ICON": icon, "VERSION": version}
    command = [makensis, "-V2", "-INPUTCHARSET", "UTF8", *(f"-D{k}={v}" for k, v in values.items())]
    for recipe, output in (("uninstaller.nsi", uninstaller), ("installer.nsi", installer)):
        if subprocess.call([*command, f"-DOUTPUT={output}", RECIPES / recipe]):
            sys.exit("The installer could not be made. The reason is above.")
    print(f"Built {installer} ({installer.stat().st_size / 1e6:.0f} MB).")


if __name__ == "__main__":
    try:
        folder = build_folder()
        if sys.platform == "win32":
            build_installer(folder)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
