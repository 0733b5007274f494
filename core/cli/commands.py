"""Each command is a function here. It returns its exit status, and imports only what it needs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from core.cli import console, json_output, text_output
from core.cli.choices import listed_names, read_options
from core.cli.parser import Options
from core.cli.source import Fitted, chosen_tab, fit_source, is_table
from core.document.project import Project
from core.document.runs import run_so_far
from core.errors import UserError
from core.files.atomic import refuse_to_overwrite
from core.files.project import load_project, save_project
from core.model.settings import Mode
from core.table import ReadOptions
from core.words import join_sentences, tr, trn

DIVERGED = 1


def fit(options: Options) -> int:
    path, extra = _source(options)
    _refuse_extra(extra)
    if save := options.get("save"):
        refuse_to_overwrite(save, path, options.get("test_file"))
    fitted = fit_source(path, options)
    if save:
        mode: Mode = "logistic" if fitted.run.problem.target.classes else "linear"
        project = fitted.project or Project({}, mode)
        save_project(replace(project, tabs=project.tabs | {mode: fitted.state}, current=mode), save)
    if "json" in options:
        console.write_out(*json_output.dumped(json_output.fit_result(fitted)))
    else:
        console.write_out(
            *text_output.fit_lines(fitted), *(["", tr("Saved {file}.", file=save)] if save else [])
        )
    return DIVERGED if fitted.run.status == "diverged" else 0


def predict(options: Options) -> int:
    path, words = _source(options)
    if ("input" in options) != ("output" in options):
        raise UserError(
            tr("--input and --output must be used together."),
            tr("Name the table to read and the CSV file to write."),
        )
    if "keep" in options and "input" not in options:
        raise UserError(
            tr("--keep works only when you predict the rows of a file."), tr("Add --input and --output.")
        )
    if options.get("probability") and "keep" not in options:
        raise UserError(
            tr("--probability works only together with --keep."),
            tr("Add --keep and the name of the ID column."),
        )
    if "input" in options:
        _refuse_extra(words)
        refuse_to_overwrite(options["output"], path, options["input"], options.get("test_file"))
    fitted = fit_source(path, options)
    if fitted.run.status == "diverged":
        headline = tr("The run diverged, so there is no prediction.")
        advice = tr("Use a smaller learning rate.")
        console.write_error(join_sentences([headline, fitted.diagnosis.why, advice]))
        return DIVERGED
    if "input" in options:
        _predict_file(fitted, options, ReadOptions() if is_table(path) else read_options(options))
    else:
        _predict_typed(fitted, words, "json" in options)
    return 0


def _predict_file(fitted: Fitted, options: Options, reading: ReadOptions) -> None:
    from core.files.predictions import predict_file

    run, output = fitted.run, options["output"]
    keep = listed_names(options["keep"], run.problem.table) if "keep" in options else None
    done = predict_file(
        run.problem,
        run.model,
        options["input"],
        output,
        reading,
        fitted.state.threshold,
        keep,
        fitted.state.intervals,
        as_probability=bool(options.get("probability")),
    )
    if "json" in options:
        counts = {"rows": done.rows, "predicted": done.predicted}
        console.write_out(
            *json_output.dumped(counts | {"summary": done.summary, "warnings": fitted.warnings})
        )
    else:
        console.write_error(*text_output.warning_lines(fitted.warnings))
        console.write_out(*(line for sentence in done.sentences for line in console.wrapped(sentence)))


def _predict_typed(fitted: Fitted, words: Sequence[str], as_json: bool) -> None:
    from core.analysis.prediction import predict as predict_row
    from core.analysis.prediction_fields import feature_values
    from core.analysis.ranges import make_ranges
    from core.cli import values

    problem, model, warnings = fitted.run.problem, fitted.run.model, fitted.warnings
    given, unused = values.read_values(problem, words) if words else (None, [])
    warnings = [*unused, *warnings]
    ranges, state = make_ranges(problem, fitted.run.last.theta), fitted.state

    def answer(row: values.Given) -> list[str]:
        found = predict_row(
            problem, model, feature_values(problem, row), ranges, state.threshold, state.intervals
        )
        if as_json:
            return json_output.dumped(json_output.prediction_result(found, warnings), indent=None)
        return text_output.prediction_lines(problem.target.name, found)

    lines = None if given is None else answer(given)
    if not as_json:
        console.write_error(*text_output.warning_lines(warnings))
    if lines:
        console.write_out(*lines)
        return
    # With --json, standard output holds nothing but one result on each line.
    write = console.write_error if as_json else console.write_out
    write(
        tr(
            "To predict {target}, type a value for each feature. To stop, type {exit}.",
            target=problem.target.name,
            exit=values.EXIT,
        )
    )
    while (row := values.ask_values(problem, on_stderr=as_json)) is not None:
        try:
            lines = answer(row)
        except UserError as error:
            write(str(error))
        else:
            if not console.write_out(*lines):
                return
    write(tr("Goodbye."))


def export(options: Options) -> int:
    from core.files.report import write_report
    from core.files.script import write_notebook, write_script
    from core.files.spreadsheets import write_coefficients, write_history, write_rows

    path = Path(_only_word(options, "export work.dlab --report report.html"))  # not shown
    project = load_project(path)
    state = chosen_tab(project, options.get("tab"))
    if "tab" in options:
        project = replace(project, tabs={options["tab"]: state}, current=options["tab"])
    writers: dict[str, Callable[[Path], object]] = {
        "report": lambda output: write_report(project, output),
        "history": lambda output: write_history(run_so_far(replace(state, position=None)), output),
        "coefficients": lambda output: write_coefficients(run_so_far(state), output, state.intervals.level),
        "rows": lambda output: write_rows(run_so_far(state), output),
        # These come last, so that the data file beside them avoids the names of the others.
        "script": lambda output: write_script(state, output),
        "notebook": lambda output: write_notebook(state, output),
    }
    outputs = {name: options[name] for name in writers if name in options}
    if not outputs:
        raise UserError(
            tr("There is nothing to write."),
            tr("Add at least one of {options}.", options=[f"--{name}" for name in writers]),
        )
    for index, output in enumerate(outputs.values()):
        refuse_to_overwrite(output, path, *list(outputs.values())[:index])
    for name, output in outputs.items():
        beside = writers[name](output)
        console.write_out(
            tr("Wrote {file}, with its data in {beside}.", file=output, beside=beside)
            if beside
            else tr("Wrote {file}.", file=output)
        )
    return 0


def mark(options: Options) -> int:
    from msgspec import structs

    from core.lessons.marking.class_list import read_class_list
    from core.lessons.marking.feedback import write_pages
    from core.lessons.marking.folder import read_folder
    from core.lessons.marking.gradebook import WRITERS
    from core.lessons.marking.marks import read_marks, refuse_among_hand_ins, saved_marks
    from core.lessons.marking.sheet import Sheet

    folder = Path(_only_word(options, "mark hand-ins --output marks.csv", needs_output=True))  # not shown
    output, roster = options["output"], options.get("roster")
    refuse_to_overwrite(output, roster, options.get("marks"))
    papers = read_folder(folder, but=[output, roster] if roster else [output])
    marks = read_marks(options["marks"]) if "marks" in options else saved_marks(folder)
    if roster:
        marks = structs.replace(marks, class_list=read_class_list(roster))
    if marks.given:
        refuse_among_hand_ins(output, folder)
    if pages := options.get("feedback"):
        refuse_among_hand_ins(pages, folder)
    sheet = Sheet(folder, papers, marks)
    rows = WRITERS[options.get("format", "gradebook")](sheet, output)
    problems = [
        f"{e.paper.file if e.paper else e.person.name}: {e.problem}" for e in sheet.entries if e.problem
    ]
    console.write_error(*text_output.warning_lines([*problems, *filter(None, [sheet.reminder])]))
    console.write_out(trn("Wrote {count} row to {file}.", "Wrote {count} rows to {file}.", rows, file=output))
    if pages:
        write_pages(sheet, pages)
        console.write_out(tr("Wrote {file}.", file=pages))
    return 0


def worksheet(options: Options) -> int:
    from core.lessons.worksheet import lesson_named, write_worksheet

    name = _only_word(options, "worksheet 1 --output sheet.html", needs_output=True)  # not shown
    output = options["output"]
    refuse_to_overwrite(output, Path(name))
    write_worksheet(lesson_named(name), output, "key" in options)
    console.write_out(tr("Wrote {file}.", file=output))
    return 0


def samples(options: Options) -> int:
    from core.data.samples import SAMPLES, load_sample

    _refuse_extra(options["words"][1:])
    if options["words"]:
        table = load_sample(options["words"][0])
        about = [line for text in table.about.splitlines() for line in console.wrapped(text) or [""]]
        console.write_out(table.name, "", *about)
    else:
        rows = [[sample.name, sample.mode, sample.target, sample.title] for sample in SAMPLES.values()]
        console.write_out(
            *console.aligned([[tr("name"), tr("mode"), tr("target"), tr("title")], *rows], text_columns=4)
        )
    return 0


def _source(options: Options) -> tuple[Path | None, list[str]]:
    """Returns SOURCE, or None for a sample, and the words that are left."""
    words = options["words"]
    if "sample" in options:
        return None, words
    if not words:
        raise UserError(
            tr("There is no data to work on."), tr("Name a table or a project, or use --sample NAME.")
        )
    return Path(words[0]), words[1:]


def _only_word(options: Options, example: str, needs_output: bool = False) -> str:
    """Returns the one argument of a command, and shows an example if something is missing."""
    if not options["words"] or (needs_output and "output" not in options):
        advice = tr("Give the whole command, as in {example}.", example=example)
        raise UserError(tr("A part of the command is missing."), advice)
    _refuse_extra(options["words"][1:])
    return str(options["words"][0])


def _refuse_extra(words: Sequence[str]) -> None:
    if words:
        raise UserError(
            tr("“{word}” was not expected here.", word=words[0]),
            tr("Put quotes around a name that has spaces."),
        )
