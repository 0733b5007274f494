"""Lists what Qt needs from Linux. The start script reads this too, so it imports no other library."""

import ctypes
import shutil
from pathlib import Path

# Library → its Debian package.
LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}
FONT = "DejaVuSans.ttf"
FONT_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts")


def missing() -> list[str]:
    return [name for name in LIBRARIES if not _loads(name)] + ([] if _has_font() else [FONT])


def install_command(lacking: list[str]) -> str | None:
    if shutil.which("apt-get"):
        packages = " ".join(LIBRARIES.get(name, "fonts-dejavu-core") for name in lacking)
        return f"apt-get update; apt-get install -y --no-install-recommends {packages}"  # not shown
    if manager := next(filter(shutil.which, ("dnf", "zypper")), None):  # both find a package by its library
        wanted = ('"font(:lang=en)"' if name == FONT else f'"{name}()(64bit)"' for name in lacking)
        return f"{manager} install -y {' '.join(wanted)}"  # not shown
    return None


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _has_font() -> bool:
    return any(any(Path(folder).expanduser().rglob("*.[ot]t[fc]")) for folder in FONT_FOLDERS)
