# PyInstaller's recipe. scripts/build.py runs it.

import re
import shutil
import subprocess
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules
from PIL import Image

ROOT = Path(SPECPATH).parent.parent
sys.path[:0] = [SPECPATH, str(ROOT)]

from icon import draw_icon
from notices import write_notices

from core import __version__
from core.language import languages

# Plugins that the app never loads. Each would bring libraries with it, such as GTK or OpenSSL.
UNUSED = re.compile(
    rf"opengl32sw|PySide6/(Qt/)?(translations/(?!qtbase_({'|'.join(languages())}))|plugins/(egldevice|generic|networkinformation|tls|xcbgl|wayland-graphics"
    r"|platformthemes/libqgtk|platforms/libq(eglfs|linuxfb|minimal|vkkhr|vnc)|imageformats/(lib)?qpdf))"
)


def leave_out_unused_plugins():
    """Before the analysis, so that their libraries are not collected either."""
    from PyInstaller.utils.hooks.qt import QtLibraryInfo

    collect = QtLibraryInfo.collect_module

    def collect_used(self, module):
        imports, *groups = collect(self, module)
        return imports, *([f for f in files if not UNUSED.search(Path(f[0]).as_posix())] for files in groups)

    QtLibraryInfo.collect_module = collect_used


leave_out_unused_plugins()
analysis = Analysis(
    [str(ROOT / "main.py")],
    pathex=[str(ROOT)],
    datas=[
        entry
        for package in ("resources", "chardet", "latex2mathml", "ziafont", "ziamath")
        for entry in collect_data_files(package)
    ],
    # Imports made by compiled code or by name, which the analysis cannot see.
    hiddenimports=[
        name for package in ("core", "gui", "chardet", "ziafont", "ziamath") for name in collect_submodules(package)
    ],
    # An exported script is copied from the lecture's source.
    module_collection_mode={"core.lecture": "pyz+py"},
    excludes=[
        *("tkinter", "readline", "curses", "sqlite3", "ssl", "_ssl", "setuptools", "pkg_resources"),
        *("_hashlib", "PIL._avif", "PIL._imagingft", "PIL._imagingtk"),
        *("PySide6.QtNetwork", "PySide6.QtQml", "PySide6.QtQuick"),
    ],
)

work = Path(workpath)
icon = str(draw_icon(ROOT / "resources" / "icons" / "app.svg", work / "icon.png"))
Image.open(icon).save(work / "icon.ico")  # for the installer
code = PYZ(analysis.pure)


def version_resource(name):
    """What Windows shows under Properties. The installer reads the version too."""
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, __version__.split(".")), 0)
    texts = {
        **dict.fromkeys(("CompanyName", "LegalCopyright"), "The Descent Lab authors"),
        **dict.fromkeys(("ProductName", "FileDescription"), "Descent Lab"),
        **dict.fromkeys(("ProductVersion", "FileVersion"), __version__),
        "OriginalFilename": f"{name}.exe",
    }
    english, unicode = 0x0409, 1200
    table = info.StringTable(f"{english:04X}{unicode:04X}", [info.StringStruct(*pair) for pair in texts.items()])
    parts = [info.StringFileInfo([table]), info.VarFileInfo([info.VarStruct("Translation", [english, unicode])])]
    return info.VSVersionInfo(info.FixedFileInfo(numbers, numbers), parts)


def program(name, console):
    wanted = None if sys.platform == "linux" else icon  # a Linux program holds no icon
    # The folders have names of their own, so that the uninstaller never takes another program's for them.
    return EXE(
        code, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=wanted,
        contents_directory="_descent-lab", version=version_resource(name) if sys.platform == "win32" else None,
    )


# On Windows and macOS, a program either opens without a terminal or can write to one.
programs = [program("descent-lab", console=True)]
if sys.platform != "linux":
    programs.append(program("Descent Lab", console=False))
files = [entry for entry in (*analysis.binaries, *analysis.datas) if not UNUSED.search(Path(entry[0]).as_posix())]
if sys.platform == "linux":  # a USB stick cannot hold links, and these libraries find each other without
    files = [entry for entry in files if entry[2] != "SYMLINK"]
folder = COLLECT(*programs, files, name="descent-lab")

sources = [source for _, source, _ in (*analysis.pure, *files)]
if sys.platform == "darwin":
    write_notices(sources, work / "descent-lab-licences")
    texts = [(path.relative_to(work).as_posix(), str(path), "DATA") for path in work.glob("descent-lab-licences/*")]
    project = {"CFBundleTypeName": "Descent Lab project", "CFBundleTypeExtensions": ["dlab"]}
    documents = [{**project, "CFBundleTypeRole": "Editor", "LSHandlerRank": "Owner"}]
    plist = {"CFBundleDocumentTypes": documents, "CFBundleLocalizations": languages(), "LSBackgroundOnly": False}
    plist["LSMinimumSystemVersion"] = "14.0"  # that of the locked PySide6
    BUNDLE(folder, texts, name="Descent Lab.app", icon=icon, version=__version__, info_plist=plist)
else:
    write_notices(sources, Path(folder.name) / "descent-lab-licences")
if sys.platform == "linux":
    shutil.copy(icon, folder.name)
    # A Python that was built from source keeps 20 MB of notes for a debugger.
    own = [*Path(folder.name).glob("*/libpython*"), *Path(folder.name).glob("*/*/lib-dynload/*.so")]
    subprocess.run(["strip", "--strip-debug", *own], check=True)
