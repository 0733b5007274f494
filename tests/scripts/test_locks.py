import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
APP = PROJECT["project"]["dependencies"] + PROJECT["dependency-groups"]["install"]
WANTED = {
    "app": APP,
    "dev": APP + PROJECT["project"]["optional-dependencies"]["dev"],
    "build": APP + PROJECT["dependency-groups"]["build"],
}


def lines(lock):
    return (ROOT / "requirements" / f"{lock}.txt").read_text(encoding="utf-8").splitlines()


def applying(texts):
    requirements = map(Requirement, texts)
    return [
        (canonicalize_name(r.name), r.specifier) for r in requirements if not r.marker or r.marker.evaluate()
    ]


@pytest.mark.parametrize("lock", WANTED)
def test_a_lock_pins_what_the_project_asks_for(lock):
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]+)?", line) for line in lines(lock))
    pins = {name: str(specifier).removeprefix("==") for name, specifier in applying(lines(lock))}
    for name, specifier in applying(WANTED[lock]):
        assert pins[name] in specifier


@pytest.mark.parametrize("lock", ["dev", "build"])
def test_checks_and_builds_use_the_versions_that_users_get(lock):
    assert set(lines("app")) <= set(lines(lock))
