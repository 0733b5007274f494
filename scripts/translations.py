"""Looks after the translations. Run it with the Python in .venv.

translations.py update [CODE]   bring every .po file up to date and compile it; CODE starts a new one
translations.py check           fail on a missing entry, a wrong placeholder or text that bypasses them
"""

import sys

from babel import UnknownLocaleError
from babel.messages.catalog import Catalog
from babel.messages.pofile import PoFileError
from translation import catalogues
from translation.bypasses import bypasses
from translation.extracting import ROOT, extract, source_files

FOLDER = ROOT / "resources" / "locale"
# The exported script is Python, and its comments are English too.
_CODE = ROOT / "core" / "files" / "script"


def update(new_languages: list[str]) -> None:
    template = extract()
    FOLDER.mkdir(exist_ok=True)
    for path in {*FOLDER.glob("*.po"), *(FOLDER / f"{code}.po" for code in new_languages)}:
        old = catalogues.read(path) if path.exists() else Catalog(path.stem, header_comment="")
        catalogues.write(catalogues.updated(template, old), path)


def check() -> int:
    template = extract()
    found = [
        f"{path.relative_to(ROOT)}:{line}: {fault}"
        for path in source_files()
        if _CODE not in path.parents
        for line, fault in bypasses(path)
    ]
    for path in sorted(FOLDER.glob("*.po")):
        found += [f"{path.name}: {fault}" for fault in catalogues.faults(template, path)]
    print(*found, f"{len(template)} entries, {len(found)} faults.", sep="\n")
    return int(bool(found))


if __name__ == "__main__":
    try:
        match sys.argv[1:]:
            case ["update", *codes]:
                update(codes)
            case ["check"]:
                sys.exit(check())
            case _:
                sys.exit(__doc__)
    except (PoFileError, UnknownLocaleError) as error:
        sys.exit(str(error))
