import re
from pathlib import Path

import pytest

from core.cli.arguments import parse
from core.model.settings import SETTINGS, OneOf, Switch, Written

MANUAL = Path(__file__).parents[3] / "docs" / "command-line.md"


def two_values(setting):
    if isinstance(setting.kind, OneOf):
        return list(setting.kind.labels)[:2]
    return ["2", "3"]


TAKING_ONE_VALUE = [
    (f"--{setting.id.replace('_', '-')}", *two_values(setting))
    for setting in SETTINGS.values()
    if not isinstance(setting.kind, Switch)
    and not (isinstance(setting.kind, Written) and setting.kind.is_list)
] + [
    *((name, "2", "3") for name in ("--sample", "--save", "--threshold", "--test-file", "--header-row")),
    ("--date-order", "dmy", "mdy"),
    ("--tab", "linear", "logistic"),
]


@pytest.mark.parametrize(("option", "earlier", "later"), TAKING_ONE_VALUE)
def test_an_option_given_twice_takes_the_later_value(option, earlier, later):
    twice = parse(["fit", option, earlier, "t.csv", f"{option}={later}"])
    assert twice == parse(["fit", "t.csv", option, later])
    assert twice != parse(["fit", "t.csv", option, earlier])


def test_later_options_replace_values_and_add_to_lists(lab):
    found = lab("fit --sample houses --json --l2 auto --l2 3 --features rooms --features size").json
    assert (found["l2"], found["cv"], found["features"]) == (3, None, ["rooms", "size"])


@pytest.mark.parametrize("command", ["fit", "predict", "export", "mark"])
def test_the_manual_names_every_option_in_the_help(lab, command):
    in_help = set(re.findall(r"--[a-z][a-z0-9-]*", lab(f"{command} --help").out))
    assert in_help and in_help <= set(re.findall(r"--[a-z][a-z0-9-]*", MANUAL.read_text(encoding="utf-8")))


def test_the_manual_lists_every_choice_of_a_setting():
    manual = MANUAL.read_text(encoding="utf-8").replace("\\|", "|")
    for setting in SETTINGS.values():
        if isinstance(setting.kind, OneOf):
            assert f"`--{setting.id.replace('_', '-')} {'|'.join(setting.kind.labels)}`" in manual
