import runpy
import shutil
import subprocess
from importlib.metadata import distribution
from pathlib import Path

import pytest
from PIL import Image

RECIPES = Path(__file__).parents[2] / "scripts" / "bundle"


@pytest.mark.parametrize(
    ("package", "wanted"),
    [
        ("pandas", ["ULTRAJSON_LICENSE", "Electronic Arts", "HAVEN_MIT"]),
        (
            "python-calamine",
            ["It includes calamine", "Johann Tuffe", "It includes quick-xml", "Licence: Zlib"],
        ),
    ],
)
def test_a_notice_covers_the_code_that_a_library_includes(package, wanted):
    notice = runpy.run_path(str(RECIPES / "notices.py"))["package_notice"](distribution(package))
    assert [words for words in wanted if words not in notice] == []


@pytest.mark.skipif(not shutil.which("makensis"), reason="NSIS is not installed")
@pytest.mark.parametrize("recipe", ["installer.nsi", "uninstaller.nsi"])
def test_the_installer_compiles_without_a_warning(recipe, tmp_path):
    (app := tmp_path / "app").mkdir()
    Image.new("RGBA", (32, 32)).save(icon := app / "icon.ico")
    values = {"APP": app, "UNINSTALLER": icon, "ICON": icon, "VERSION": "1.2.3", "OUTPUT": tmp_path / "a.exe"}
    definitions = [f"-D{name}={value}" for name, value in values.items()]
    subprocess.run(["makensis", "-WX", "-INPUTCHARSET", "UTF8", *definitions, RECIPES / recipe], check=True)
