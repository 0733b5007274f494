"""The commands and their options. An option that is not given is absent from the result."""

from collections.abc import Sequence

from core import __version__
from core.cli import console
from core.cli import option_values as read
from core.cli.parser import Answered, Options, Parser, suggestion
from core.engine.settings import INITS, LOSS_LABELS, MISSING, MODES, OPTIMIZER_LABELS, SCALINGS
from core.errors import UserError
from core.words import tr

PROGRAM = "descent-lab"
# What --l2, --l1 and --degree hold when cross-validation is to choose them.
AUTO = "auto"


def _overview() -> str:
    uses = [
        ("[FILE]", tr("open the window, with a table, a project or a lesson")),
        ("fit SOURCE", tr("fit a model and describe it")),
        ("predict SOURCE [VALUE ...]", tr("predict from typed values, or for a whole table")),
        ("export PROJECT", tr("write a report, a script, a notebook or a CSV file")),
        ("mark FOLDER", tr("sum up the projects that a class has handed in")),
        ("samples", tr("list the tables that come with the app")),
        ("--version", ""),
    ]
    notes = [
        tr("SOURCE is a table, a project, or --sample NAME."),
        tr("For a command's options: {command}", command=f"{PROGRAM} COMMAND --help"),
        tr("Add --language CODE for another language than English."),
    ]
    purpose = tr("Watch gradient descent fit a linear or logistic model to your own table.")
    table = console.aligned([[f"{PROGRAM} {use}", meaning] for use, meaning in uses], text_columns=2)
    return "\n".join([purpose, "", *table, "", *notes])


def _add_tab(parser: Parser) -> None:
    parser.choice("--tab", MODES, tr("which tab of a project (default: the one in front, if it is trained)"))


def _add_source(parser: Parser) -> None:
    parser.heading(tr("Options:"))
    parser.option("--sample", "NAME", str, tr("use a table that comes with the app as SOURCE"))
    _add_tab(parser)
    parser.switch("--json", tr("print JSON instead of text"))
    parser.option("--threshold", "P", read.share, tr("the chance that makes a row positive (default: 0.5)"))


def _add_model(parser: Parser) -> None:
    for add in (_add_columns, _add_cost, _add_testing, _add_method, _add_reading):
        add(parser)


def _add_columns(parser: Parser) -> None:
    add, many = parser.option, {"action": "append"}
    parser.heading(tr("What to fit:"))
    add("--target", "COLUMN", str, tr("default: price, target, label or y, else the last that could be one"))
    add("--features", "A,B", str, tr("default: every other useful column"), **many)
    add("--drop", "A,B", str, tr("leave these out of the features"), **many)
    add("--column", "NAME=FORMULA", read.named_formula, tr("add a column; may be repeated"), **many)
    add("--terms", "A*B,X^2", str, tr("add just these products and powers"), **many)
    add(
        "--degree",
        "D|auto",
        read.or_word(read.whole, AUTO, AUTO),
        tr("add every power and product up to D (default: 1)"),
    )
    add("--log-features", "A,B", str, tr("use the logs of these features"), **many)
    parser.switch("--log-target", tr("fit the log of the target"), has_opposite=True)
    parser.choice("--mode", MODES, tr("default: logistic for labels, or for only two values"))
    add("--positive", "LABEL", str, tr("the class whose chance is modelled"))
    add("--above", "VALUE", read.number, tr("make two classes: target above VALUE, or not"))
    parser.choice("--missing", MISSING, tr("what to do with blanks (default: skip a few rows, else fill)"))
    parser.choice("--rare-labels", ("auto", "keep"), tr("keep gives even the rarest label a term of its own"))


def _add_cost(parser: Parser) -> None:
    add, penalty = parser.option, read.or_word(read.number, AUTO, AUTO)
    parser.heading(tr("The cost:"))
    parser.choice("--loss", LOSS_LABELS, tr("for linear regression (default: squared)"))
    add("--huber-delta", "D", read.number, tr("the error at which the Huber loss turns straight"))
    add("--l2", "L|auto", penalty, tr("the ridge penalty on large weights (default: 0)"))
    add("--l1", "L|auto", penalty, tr("the lasso penalty, which can remove weights (default: 0)"))
    parser.choice("--scaling", SCALINGS, tr("how the terms are scaled (default: standard)"))


def _add_testing(parser: Parser) -> None:
    add = parser.option
    parser.heading(tr("Testing on unseen rows:"))
    add("--test-size", "F", read.share, tr("the share of rows to hold out (default: 0)"))
    add("--test-rows", "FORMULA", str, tr("hold out the rows where this is true"))
    add("--test-file", "TABLE", read.file, tr("test on the rows of another table"))
    add(
        "--folds",
        "K|loo",
        read.or_word(read.whole, "loo", "loo"),
        tr("cross-validate; loo leaves one row out"),
    )
    add("--seed", "S", read.whole, tr("for the split, folds, shuffles and a random start (default: 42)"))


def _add_method(parser: Parser) -> None:
    add, length = parser.option, read.or_word(read.whole, AUTO, None)
    parser.heading(tr("How to descend:"))
    parser.choice("--optimizer", OPTIMIZER_LABELS, tr("the method (default: auto)"))
    add("--rate", "R", read.or_word(read.number, AUTO, None), tr("the learning rate (default: auto)"))
    add("--steps", "N", length, tr("take exactly N updates (default: auto)"))
    add("--epochs", "N", length, tr("make exactly N passes over the rows"))
    add("--batch-size", "N", read.whole, tr("rows in a mini-batch (default: 32)"))
    parser.switch("--falling-rate", tr("let the rate fall as the run goes on"), has_opposite=True)
    parser.choice("--init", INITS, tr("where to start (default: zeros)"))
    add("--start", "B,W1,...", read.numbers, tr("start from these parameters, in the file's units"))


def _add_reading(parser: Parser) -> None:
    add = parser.option
    parser.heading(tr("How to read the table (default: worked out from the file):"))
    add("--encoding", "NAME", str, tr("such as utf-8 or cp1252"))
    add("--delimiter", "C", str, tr("the character between cells"))
    add("--decimal", "C", str, tr("a point or a comma"))
    add("--header-row", "N", read.whole, tr("the line with the names; 0 means none"))
    parser.switch("--all-rows", tr("read every line below the names as data, even totals and notes"))
    add("--date-order", "dmy|mdy", read.is_day_first, tr("for dates like 01/02/2024"), dest="day_first")
    add("--sheet", "NAME", str, tr("the sheet of a workbook"))
    about = tr("number, date or category; may be repeated")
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
        "Predict with a project's model, or fit a table first. A VALUE is 1.2 where there is one feature, "
        "else size=1200 rooms=3. With no VALUE and no --input, it asks for each feature in turn."
    )
    parser = Parser(command, "SOURCE [OPTION ...] [VALUE ...]", about)
    _add_source(parser)
    parser.option("--input", "TABLE", read.file, tr("predict every row of this table"))
    parser.option("--output", "CSV", read.file, tr("where its rows and predictions go"))
    parser.option("--keep", "A,B", str, tr("write only these columns and the prediction"), action="append")
    _add_model(parser)
    return parser


def _export(command: str) -> Parser:
    parser = Parser(command, "PROJECT [OPTION ...]", tr("Write files from a saved project."))
    parser.heading(tr("Options:"))
    add = parser.option
    add("--report", "HTML", read.file, tr("a page with the plots, scores and notes"))
    add("--script", "PY", read.file, tr("a NumPy script that repeats the run"))
    add("--notebook", "IPYNB", read.file, tr("the same as a Jupyter notebook"))
    add("--history", "CSV", read.file, tr("the cost and coefficients at each recorded step"))
    add("--coefficients", "CSV", read.file, tr("the coefficient table"))
    add("--rows", "CSV", read.file, tr("each row's prediction, residual, leverage and Cook's distance"))
    _add_tab(parser)
    return parser


def _mark(command: str) -> Parser:
    about = tr("Make a table with one row for each project in a folder. Nothing in the folder is changed.")
    parser = Parser(command, "FOLDER --output CSV", about)
    parser.heading(tr("Options:"))
    parser.option("--output", "CSV", read.file, tr("save the table for a gradebook"))
    return parser


def _samples(command: str) -> Parser:
    return Parser(command, "[NAME]", tr("List the tables that come with the app, or describe one."))


COMMANDS = {"fit": _fit, "predict": _predict, "export": _export, "mark": _mark, "samples": _samples}


def parse(words: Sequence[str]) -> tuple[str, Options]:
    """The command, and its options by name."""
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
