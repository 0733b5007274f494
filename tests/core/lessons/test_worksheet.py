import html
import re

import pytest

from core.errors import UserError
from core.lessons.course import from_source
from core.lessons.library import built_in_lessons
from core.lessons.schema import PLOTS
from core.lessons.worksheet import lesson_named, write_worksheet
from core.views.ids import PLOTS_OF_ONE_MODE

LESSON = """
title = "<script>Plants</script>"
setup = { sample = "SAMPLE", method = "exact", trained = true }

[[step]]
title = "<b>One</b>"
say = "a <i>& **b**"
show = ["PLOT"]
explain = "Because."
write = "<img>Why?"
model_answer = "There are {rows} rows."
points = 2.5
"""


@pytest.fixture
def printed(tmp_path):
    def printed(course, key):
        write_worksheet(course, tmp_path / "page.html", key)
        return (tmp_path / "page.html").read_text(encoding="utf-8").partition("</style>")[2]

    return printed


def words_of(page):
    return html.unescape(re.sub("<.*?>", "", page))


@pytest.mark.parametrize("number", range(1, len(built_in_lessons()) + 1))
def test_only_the_key_has_the_answers(printed, number):
    course = lesson_named(str(number))
    sheet, key = printed(course, False), printed(course, True)
    steps = course.lesson.steps
    charts = [[plot for plot in plots if plot != "table"] for plots in (step.show for step in steps)]
    assert sheet.count("<svg") == sum(map(len, charts)) and "{" not in words_of(sheet + key)
    assert 'class="right"' not in sheet and 'class="answer"' not in sheet
    assert key.count('<li class="right"') == sum(bool(step.guess and step.guess.choices) for step in steps)
    for step in steps:
        for text in filter(None, (step.explain, step.model_answer)):
            longest = max(re.split(r"\{.*?\}|\n", text.replace("**", "")), key=len)
            assert longest in words_of(key) and (longest not in words_of(sheet) or len(longest) < 25)


def test_the_worksheet_is_drawn_before_the_task_and_the_key_after_it(printed):
    sheet, key = (printed(lesson_named("1"), key).split("<section>") for key in (False, True))
    # Step 3 trains from 0 to the least-squares line, and step 4 asks for 2 × 3.2 + 1.
    assert "from 0 on the left to 0 on the right" in sheet[3] and 'class="best"' not in sheet[3]
    assert "Cost: 21<" in sheet[3] and "Cost: 0.5<" in key[3]
    assert "The answer: 7.4" in key[4] and "7.4" not in words_of(sheet[4])
    assert "Guesses from 7.326 to 7.474 count as right." in key[4]


@pytest.mark.parametrize("plot", PLOTS)
def test_every_plot_that_a_lesson_can_show_is_printed(printed, plot):
    sample = "study-hours" if PLOTS_OF_ONE_MODE.get(plot) == "logistic" else "houses"
    source = LESSON.replace("SAMPLE", sample).replace("PLOT", plot)
    source = source.replace('"exact"', '"auto"') if sample == "study-hours" else source
    assert re.search("<svg|<td", printed(from_source(source, "plants.toml"), False))


def test_a_teachers_words_stay_text(printed):
    key = printed(from_source(LESSON.replace("SAMPLE", "houses").replace("PLOT", "fit"), "plants.toml"), True)
    assert not re.search("<script|<i>|<img|<b>One", key) and "<b>b</b>" in key
    for words in ("<script>Plants</script>", "a <i>& b", "<img>Why?", "There are 160 rows.", "Points: 2.5"):
        assert words in words_of(key)


@pytest.mark.parametrize(("name", "words"), [("0", "numbered from 1"), ("none.toml", "no lesson file")])
def test_a_lesson_that_does_not_exist_is_refused(name, words):
    with pytest.raises(UserError, match=words):
        lesson_named(name)
