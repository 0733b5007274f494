import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from core.analysis.comparison import race
from core.data.read.reader import read_text
from core.document.tab_state import LessonAnswer, TabState
from core.engine.settings import Method, Spec
from core.errors import UserError
from core.files.project import Project
from core.files.report import chart, write_report
from core.views.scenes import Axis
from tests.core.files.made_up import HOSTILE, homes, hostile_table, trained, whole_project

TWO_HOUSES = "size,price\n1,300\n2,500\n"


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.source, self.tags, self.attributes, self.text = source, [], set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def report(tmp_path):
    def write(work):
        project = work if isinstance(work, Project) else Project({"linear": work}, "linear")
        write_report(project, tmp_path / "report.html")
        return Page((tmp_path / "report.html").read_text(encoding="utf-8"))

    return write


def test_it_holds_both_tabs_the_current_one_first_and_needs_no_other_file(report):
    page = report(whole_project())
    assert page.text.index("Logistic regression of sold") < page.text.index("Linear regression of price")
    assert page.tags.count("figure") == 8
    for words in ("second line é", "It diverged", "Runs compared", "Skipped 3 rows", "Made up.", "; 8 steps"):
        assert words in page.text
    assert not page.attributes & {"src", "href"} and "url(" not in page.source


def test_it_shows_the_current_step(report):
    state = trained(read_text(TWO_HOUSES, "t"), Method("batch", 0.01, 50), scaling="none")
    assert "price = 6.5 × size + 4" in report(replace(state, position=1)).text


def test_users_text_stays_text(report):
    answer = LessonAnswer(*[HOSTILE[1]] * 5)
    table = replace(hostile_table(), about=HOSTILE[1])
    tabs = {
        "logistic": trained(table, l2=1.0),
        "linear": trained(table, target=HOSTILE[1], features=(HOSTILE[2],)),
    }
    page = report(Project(tabs, "linear", HOSTILE[1], (answer,)))
    assert "script" not in page.tags
    assert all(text in page.text for text in HOSTILE)


@pytest.mark.parametrize(
    ("text", "spec", "method"),
    [
        (TWO_HOUSES, {}, Method("exact")),
        (TWO_HOUSES, {}, Method(rate=1e100)),
        (TWO_HOUSES, {}, Method(steps=0)),
        ("x,y\n1,0\n2,0\n3,0\n", {"mode": "linear"}, Method()),
        ("x,y\n1,0\n2,0\n3,1\n4,1\n", {}, Method()),
        ("x,y\n1e14,1e-12\n1.00001e14,3e-12\n1.00002e14,4e-12\n", {}, Method()),
        (None, {"target": "price", "features": ("town",)}, Method()),
        (None, {"target": "price", "features": ("day",), "log_target": True}, Method(rate=1e3)),
        (None, {"target": "grade", "features": ("size",), "test_size": 0.3}, Method()),
        (None, {"target": "grade", "features": ("size", "town")}, Method(rate=1e6)),
    ],
)
def test_every_kind_of_run_is_drawn_without_a_missing_number(report, text, spec, method):
    page = report(trained(read_text(text, "t") if text else homes(), method, **spec))
    assert page.tags.count("figure") == 4
    assert not re.search(r"(?<![a-z])(nan|inf)(?![a-z])", page.source)


def test_kept_runs_are_named(report):
    state = trained(homes(), target="price", features=("size", "age"))
    assert "raw features" in report(replace(state, kept=tuple(race("scaling", state.run)))).text


def test_nothing_to_report(report):
    with pytest.raises(UserError, match="nothing to report"):
        report(TabState(homes(), Spec()))


def test_a_chart_puts_values_and_ticks_in_their_places():
    plot = chart.Chart(Axis("x", 0, 10), Axis("y", -1, 1))
    plot.line((np.array([0, 10, np.nan, 5]), np.array([-1, 1, 0, 0])), "line")
    svg = plot.svg("test")
    middle = f"{(chart.LEFT + chart.RIGHT) / 2} {(chart.TOP + chart.BOTTOM) / 2}"
    assert f"M{chart.LEFT}.0 {chart.BOTTOM}.0L{chart.RIGHT}.0 {chart.TOP}.0M{middle}" in svg
    assert " ".join(re.findall(r">([^<\n]+)</text>", svg)) == "0 2 4 6 8 10 -1 -0.5 0 0.5 1 x y"
