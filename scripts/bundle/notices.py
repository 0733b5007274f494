"""Collects the licence of everything in the offline copy."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import Any

_HERE = Path(__file__).parent
_LICENCE_NAME = re.compile(r"licen[cs]e|copying|notice|authors", re.IGNORECASE)


def write_notices(sources: Iterable[str], folder: Path) -> None:
    """`sources` are the paths that the bundled files were copied from."""
    bundled = {Path(source) for source in sources if source}
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(_HERE / "licences", folder)
    shutil.copy(_HERE.parent.parent / "LICENSE", folder / "Descent-Lab.txt")
    for name, text in (_python(), *_packages(bundled), *_fonts(bundled), *_system_libraries(bundled)):
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _python() -> tuple[str, str]:
    places = (Path(folder) / "LICENSE.txt" for folder in (sysconfig.get_path("stdlib"), sys.base_prefix))
    return f"Python-{sys.version.split()[0]}", _read(next(filter(Path.exists, places)))


def _packages(bundled: set[Path]) -> Iterator[tuple[str, str]]:
    for package in distributions():
        files = [Path(str(file.locate())) for file in package.files or ()]
        if not bundled.isdisjoint(files):
            yield f"{package.name}-{package.version}", package_notice(package)


def package_notice(package: Distribution) -> str:
    texts = [_summary(package)]
    for file in package.files or ():
        if _LICENCE_NAME.search(str(file)) and file.suffix not in (".py", ".pyi", ".pyc"):
            texts.append(f"==== {file} ====\n\n{_read(Path(str(file.locate())))}")
        elif file.match("sboms/*.cyclonedx.json"):
            texts += _crates(json.loads(file.read_text()))
    return "\n\n".join(texts)


def _crates(bill: dict[str, Any]) -> Iterator[str]:
    """A wheel that is written in Rust lists the crates compiled into it, but lacks their licences' texts."""
    for crate in bill["components"]:
        if crate.get("scope") != "excluded":  # those only help to build it
            authors = crate.get("author") or f"the authors of {crate['name']}"
            lines = [f"It includes {crate['name']} {crate['version']}, copyright {authors}."]
            lines += [f"Licence: {licence['expression']}" for licence in crate["licenses"]]
            links = crate.get("externalReferences", ())
            yield "\n".join([*lines, *(f"Source: {link['url']}" for link in links if link["type"] == "vcs")])


def _summary(package: Distribution) -> str:
    fields = ("Name", "Version", "Author", "License-Expression", "License", "Home-page", "Project-URL")
    return "\n".join(f"{field}: {value}" for field in fields for value in package.metadata.get_all(field, ()))


def _fonts(bundled: set[Path]) -> Iterator[tuple[str, str]]:
    """A font holds its own notice."""
    from ziafont import Font

    for path in sorted(path for path in bundled if path.suffix == ".ttf"):
        names = Font(str(path)).info.names
        yield f"font-{path.stem}", "\n\n".join([names.copyright, names.license, names.LicenseURL])


def _system_libraries(bundled: set[Path]) -> Iterator[tuple[str, str]]:
    """The libraries that a Linux build copies from Debian or Ubuntu."""
    names = sorted(
        f"*/{path.name}" for path in bundled if path.match("*.so*") and path.parts[1] in ("lib", "usr")
    )
    if not names or not shutil.which("dpkg-query"):
        return
    owners = subprocess.run(["dpkg-query", "--search", *names], capture_output=True, text=True).stdout
    for package in sorted({line.partition(":")[0] for line in owners.splitlines()}):
        if (path := Path("/usr/share/doc", package, "copyright")).exists():
            text = _read(path)
            yield f"system-{package}", text
            for name in set(re.findall(r"/usr/share/common-licenses/([\w.-]*\w)", text)):
                if (common := Path("/usr/share/common-licenses", name)).exists():
                    yield f"common-{name}", _read(common)
