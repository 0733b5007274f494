"""Defines the commands and their options. An option that is not given is absent from the result."""

from collections.abc import Sequence

from core import __version__
from core.cli import console
from core.cli import option_values as read
from core.cli.parser import Answered, Options, Parser, suggestion
from core.errors import UserError
from core.model.settings import MODES, SETTINGS, Number, OneOf, Setting, Switch
from core.words import join_sentences, tr

PROGRAM = "descent-lab"
# Cross-validation chooses each of these settings if its option holds this word.
TUNABLE, AUTO = ("degree", "l2", "l1"), "auto"


def _overview() -> str:
    uses = [
        ("[FILE]", tr("open the window, with a table, a project or a lesson")),
        ("fit SOURCE", tr("fit a model and describe it")),
        ("predict SOURCE [VALUE ...]", tr("predict from typed values, or for a whole table")),
        ("export PROJECT", tr("write a report, a script, a notebook or a CSV file")),
        ("mark FOLDER", tr("make a gradebook from the projects that a class has handed in")),
        ("worksheet LESSON", tr("save a lesson as a page to print")),
        ("samples", tr("list the tables that come with the app")),
        ("--version", ""),
    ]
    notes = [
        tr("SOURCE is a table, a project, or --sample NAME."),
        tr("For a command's options: {command}", command=f"{PROGRAM} COMMAND --help"),
        tr("Add --language CODE for a language other than English."),
    ]
    purpose = tr("Watch gradient descent fit a linear or logistic model to your own table.")
    table = console.aligned([[f"{PROGRAM} {use}", meaning] for use, meaning in uses], text_columns=2)
    return "\n".join([purpose, "", *table, "", *notes])


def _add_tab(parser: Parser) -> None:
    parser.choice(
        "--tab",
        MODES,
        tr("which tab of the project to use (default: the tab that was showing, if its model is trained)"),
    )


def _add_source(parser: Parser) -> None:
    parser.heading(tr("Options:"))
    parser.option("--sample", "NAME", str, tr("use a table that comes with the app as SOURCE"))
    _add_tab(parser)
    parser.switch("--json", tr("print JSON instead of text"))
    parser.option(
        "--threshold",
        "P",
        read.share,
        tr("a row is predicted positive if its probability is P or more (default: 0.5)"),
    )
    parser.option("--level", "P", read.share, tr("the confidence level of every interval (default: 0.95)"))
    parser.choice(
        "--range",
        ("auto", "formula"),
        tr("choose “formula” to calculate the prediction interval with the usual textbook formula"),
    )


def _add_model(parser: Parser) -> None:
    parser.heading(tr("What to fit:"))
    for setting in SETTINGS.values():
        if not setting.is_of_method:
            _add_setting(parser, setting)
    parser.option(
        "--column", "NAME=FORMULA", read.named_formula, tr("add a column; may be repeated"), action="append"
    )
    about = tr("leave out these rows, counted from 1")
    parser.option(
        "--exclude", "N,N", lambda text: [*map(read.whole, text.split(","))], about, action="append"
    )
    about = tr("search for a better model, starting from the other options, and fit it")
    parser.switch("--improve", about, has_opposite=True)
    parser.option("--test-file", "TABLE", read.file, tr("test on the rows of another table"))
    parser.heading(tr("Gradient descent settings:"))
    for setting in SETTINGS.values():
        if setting.is_of_method:
            _add_setting(parser, setting)
    _add_reading(parser)


def _add_setting(parser: Parser, setting: Setting) -> None:
    name, kind, about = f"--{setting.id.replace('_', '-')}", setting.kind, tr(setting.help)
    if setting.default and not isinstance(kind, Switch):
        about = join_sentences([about, tr("The default is {value}.", value=str(setting.default))])
    if isinstance(kind, Switch):
        parser.switch(name, about, has_opposite=True)
    elif isinstance(kind, OneOf):
        parser.choice(name, kind.labels, about)
    elif isinstance(kind, Number):
        words = {AUTO: AUTO} if setting.id in TUNABLE else kind.words
        read_number = read.whole if kind.is_whole else read.share if kind.is_share else read.number
        parser.option(name, "|".join(["N", *words]), read.or_words(read_number, words), about)
    elif kind.is_list:
        parser.option(name, kind.form, str, about, action="append")
    else:
        parser.option(name, kind.form, read.numbers if setting.id == "start" else str, about)


def _add_reading(parser: Parser) -> None:
    add = parser.option
    parser.heading(tr("How to read the table (default: calculated from the file):"))
    add("--encoding", "NAME", str, tr("the file's text encoding, such as utf-8 or cp1252"))
    add("--delimiter", "C", str, tr("the character between cells"))
    add("--decimal", "C", str, tr("the decimal mark: a point or a comma"))
    add(
        "--header-row",
        "N",
        read.whole,
        tr("the number of the line with the column names; 0 if there is no such line"),
    )
    parser.switch("--all-rows", tr("read every line below the column names as data, even totals and notes"))
    add(
        "--date-order",
        "dmy|mdy",
        read.is_day_first,
        tr("whether the day or the month is first in a date like 01/02/2024"),
        dest="day_first",
    )
    add("--sheet", "NAME", str, tr("the sheet of a workbook"))
    about = tr("say whether a column is a number, date or category; may be repeated")
    add("--column-type", "NAME=TYPE", read.column_type, about, dest="kinds", action="append")


def _fit(command: str) -> Parser:
    about = tr("Fit a model and describe it. SOURCE is a table, a project, or --sample NAME.")
    parser = Parser(command, "SOURCE [OPTION ...]", about)
    _add_source(parser)
    parser.option("--save", "PROJECT", read.file, tr("save the data and the run"))
    _add_model(parser)
    return parser


def _predict(command: str) -> Parser:
    about = tr(
        "Predict with a project's model, or fit a model to a table and then predict. If there is one "
        "feature, write VALUE as a number, such as 1.2. If there are more, write size=1200 rooms=3. If "
        "you give no VALUE and no --input, the program asks you for each feature's value."
    )
    parser = Parser(command, "SOURCE [OPTION ...] [VALUE ...]", about)
    _add_source(parser)
    parser.option("--input", "TABLE", read.file, tr("predict every row of this table"))
    parser.option(
        "--output", "CSV", read.file, tr("the file in which to save the rows and their predictions")
    )
    parser.option("--keep", "A,B", str, tr("write only these columns and the prediction"), action="append")
    parser.switch("--probability", tr("with --keep, write the probability instead of the class"))
    _add_model(parser)
    return parser


def _export(command: str) -> Parser:
    parser = Parser(command, "PROJECT [OPTION ...]", tr("Write files from a saved project."))
    parser.heading(tr("Options:"))
    add = parser.option
    add("--report", "HTML", read.file, tr("a page with the plots, scores and notes"))
    add("--script", "PY", read.file, tr("a NumPy script that repeats the run"))
    add("--notebook", "IPYNB", read.file, tr("a Jupyter notebook that repeats the run"))
    add("--history", "CSV", read.file, tr("the cost and coefficients at each recorded step"))
    add("--coefficients", "CSV", read.file, tr("the coefficient table"))
    add("--rows", "CSV", read.file, tr("each row's prediction, residual, leverage and Cook's distance"))
    _add_tab(parser)
    return parser


def _mark(command: str) -> Parser:
    about = tr(
        "Make a gradebook from a folder of students' work. It includes any marks that you gave in the "
        "app's window. Nothing in the folder is changed."
    )
    parser = Parser(command, "FOLDER --output CSV [OPTION ...]", about)
    parser.heading(tr("Options:"))
    parser.option("--output", "CSV", read.file, tr("save the table of marks, to import into a gradebook"))
    parser.option(
        "--roster",
        "CSV",
        read.file,
        tr("a class list, which gives the students' IDs and shows who has not handed in work"),
    )
    parser.choice(
        "--format",
        ("gradebook", "moodle", "canvas"),
        tr("write every column, or only those that Moodle or Canvas imports"),
    )
    parser.option("--feedback", "FOLDER", read.file, tr("save a page of feedback for each student"))
    parser.option("--marks", "JSON", read.file, tr("use a saved copy of the marks"))
    return parser


def _worksheet(command: str) -> Parser:
    about = tr("Save a lesson as a page to print. LESSON is a lesson file, or a built-in lesson's number.")
    parser = Parser(command, "LESSON --output HTML [--key]", about)
    parser.heading(tr("Options:"))
    parser.option("--output", "HTML", read.file, tr("the file in which to save the page"))
    parser.switch("--key", tr("write the teacher's answer key instead"))
    return parser


def _samples(command: str) -> Parser:
    return Parser(command, "[NAME]", tr("List the tables that come with the app, or describe one."))


COMMANDS = {
    "fit": _fit,
    "predict": _predict,
    "export": _export,
    "mark": _mark,
    "worksheet": _worksheet,
    "samples": _samples,
}


def parse(words: Sequence[str]) -> tuple[str, Options]:
    """Returns the command, and its options by name."""
    command, *rest = words or ["--help"]
    if command in ("--help", "-h", "help"):
        raise Answered(_overview())
    if command == "--version":
        raise Answered(f"{PROGRAM} {__version__}")
    if command not in COMMANDS:
        raise UserError(
            tr("“{word}” is not a command.", word=command),
            suggestion(command, [*COMMANDS, "--help", "--version"])
            or tr("The commands are {names}. See {command} --help.", names=tuple(COMMANDS), command=PROGRAM),
        )
    return command, COMMANDS[command](f"{PROGRAM} {command}").parse(rest)
