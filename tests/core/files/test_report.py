import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from core.analysis.races import race
from core.data.read.reader import read_text
from core.document.coursework import Coursework, Guess, LessonRecord, Prose, StepRecord
from core.document.project import Project, TabState
from core.errors import UserError
from core.files.format.version_1 import from_version_1
from core.files.report import write_report
from core.model.settings import Method, Spec
from tests.core.files.made_up import HOSTILE, homes, hostile_table, trained, whole_project
from tests.core.views.drawn import values_in_svg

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
    assert page.text.count("Cost landscape") == 4  # a caption and a title in each
    for words in ("second line é", "It diverged", "Runs compared", "28 of 31 rows", "Made up.", "; 8 steps"):
        assert words in page.text
    assert not page.attributes & {"src", "href"}
    assert not re.search(r'url\((?!#)|href="(?!data:)', page.source)


def test_it_shows_the_current_step(report):
    state = trained(read_text(TWO_HOUSES, "t"), Method("batch", 0.01, 50), scaling="none")
    assert "price = 6.5 × size + 4" in report(replace(state, position=1)).text


def test_users_text_stays_text(report):
    answer = from_version_1([(*[HOSTILE[1]] * 5, None)])
    table = replace(hostile_table(), about=HOSTILE[1])
    tabs = {
        "logistic": trained(table, l2=1.0),
        "linear": trained(table, target=HOSTILE[1], features=(HOSTILE[2],)),
    }
    page = report(Project(tabs, "linear", HOSTILE[1], answer))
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
    assert page.tags.count("figure") >= 3
    assert not re.search(r"(?<![a-z])(nan|inf)(?![a-z])", re.sub('"data:[^"]*"', "", page.source))


def test_kept_runs_are_named(report):
    state = trained(homes(), target="price", features=("size", "age"))
    assert "No scaling" in report(replace(state, kept=tuple(race("scaling", state.run)))).text


def test_nothing_to_report(report):
    with pytest.raises(UserError, match="nothing to report"):
        report(TabState(homes(), Spec()))


def picture(page, title):
    return re.search(f"<svg[^>]*>\\s*<title>{title}</title>.*?</svg>", page.source, re.DOTALL)[0]


def test_the_landscape_has_the_path_of_descent(report):
    state = trained(read_text(TWO_HOUSES, "t"), Method("batch", 0.1, 2), scaling="none")
    b, w = values_in_svg(picture(report(state), "Cost landscape"), "path")
    # By hand: the gradient is (−400, −650) at the start, and (−262.5, −427.5) after one step.
    np.testing.assert_allclose([b, w], [[0, 40, 66.25], [0, 65, 107.75]], atol=1.5)


def test_the_cost_plot_has_the_cost_of_the_test_rows(report):
    table = read_text("x,y\n1,2\n2,4\n3,6\n4,20\n", "t")
    state = trained(table, Method("batch", 0.1, 1), scaling="none", test_rows="x == 4")
    source = picture(report(state), "Cost")
    # One step gives b = 0.4 and w = 14/15.
    np.testing.assert_allclose(
        values_in_svg(source, "test")[1], [200, (20 - 0.4 - 56 / 15) ** 2 / 2], atol=0.3
    )
    assert values_in_svg(source, "cost")[1][0] == pytest.approx(56 / 6, abs=0.3)


def test_years_are_not_grouped(report):
    years = "".join(f"{1880 + 10 * k},{k + k % 3}\n" for k in range(14))
    source = picture(report(trained(read_text("built,price\n" + years, "t"))), "Along one feature")
    assert ">1900<" in source and "1,900" not in source


def test_it_says_how_many_rows_were_used(report):
    assert "3 of 4 rows" in report(trained(read_text("x,y\n1,2\n2,\n3,5\n4,9\n", "t"))).text


def test_it_leads_with_the_students_own_words_and_counts_help_as_help(report):
    steps = (
        StepRecord("a", Prose("First"), is_done=True, prompt=Prose("Why?"), written="Because it overshoots."),
        StepRecord(
            "b", Prose("Second"), guess=Guess(number=2, was_right=True), is_done=True, was_helped=True
        ),
        StepRecord("c", Prose("Third"), is_challenge=True),
    )
    work = Coursework("Student A", (LessonRecord("one", Prose("Rates"), steps),))
    page = report(Project({"linear": trained(homes(), target="price")}, "linear", coursework=work))
    summary = " ".join(Page(page.source[: page.source.index("</article>")]).text.split())
    assert "Student A" in summary and "Why? Because it overshoots." in summary and "R²" in summary
    assert "Rates 1 of 2 1 1 of 1 0 of 1" in summary
    assert page.text.count("Do it for me") == page.text.count("the student") == 1


def test_kept_models_and_a_penalty_are_cross_validated(report):
    table = homes()
    state = trained(table, target="price", features=("size", "age"), l2=1.0)
    page = report(replace(state, kept=(trained(table, target="price", features=("age",)).run,)))
    assert "best on unseen rows" in page.text and picture(page, "Coefficient path")


def test_a_verdict_names_what_may_help(report):
    page = report(trained(read_text(TWO_HOUSES, "t"), Method(rate=50)))
    assert re.search(r"What may help: [^.]*rate", page.text)


def test_it_states_a_delta_that_the_app_chose(report):
    state = trained(homes(), target="price", loss="huber")
    assert f"Huber δ\n{state.run.problem.huber_delta:,g}\n" in report(state).text
