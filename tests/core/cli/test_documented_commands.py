"""Every command that the manual shows is run, page by page and in order."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from core.data.samples import Sample

ROOT = Path(__file__).parents[3]
BLOCK = re.compile(r"^ *```(?:console|sh|bash|shell)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(
    r"^ *(?:\$ )?(?:descent-lab|python3? (?:main|scripts/start)\.py) "
    r"((?:fit|predict|export|mark|worksheet|samples)\b.*)",
    re.MULTILINE,
)


def commands_in(page):
    blocks = "".join(BLOCK.findall(page.read_text(encoding="utf-8"))).replace("\\\n", "")
    return COMMAND.findall(blocks)


PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if commands_in(page)]


def test_the_manual_shows_every_command():
    shown = {command.split()[0] for page in PAGES for command in commands_in(page)}
    assert shown == {"fit", "predict", "export", "mark", "worksheet", "samples"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_of_a_page_work(lab, folder, page, monkeypatch):
    """The pages may name any sample's file, such as houses.csv. A command that fails on purpose says so."""
    whole_text = Sample.text.fget
    # Improve searches for many seconds on all the rows of a large sample.
    first_rows = property(lambda sample: "".join(whole_text(sample).splitlines(keepends=True)[:400]))
    monkeypatch.setattr(Sample, "text", first_rows)
    samples = ROOT / "resources" / "samples"
    shutil.copytree(samples, folder, dirs_exist_ok=True)
    shutil.copytree(samples, folder / "resources" / "samples")
    for command in commands_in(page):
        words = shlex.split(re.split(r" [|>] ", command)[0], comments=True)
        status, out, err = lab("", *words)
        assert status == (1 if "diverges" in command else 0) and out, (command, err)
