"""Predicts every row of a file, and writes the rows back with their predictions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from core.analysis.ranges import make_ranges
from core.analysis.scores import score, score_name, score_text, score_values
from core.analysis.warnings import summed_up
from core.data.read.names import unique_names
from core.data.read.reader import read_table
from core.data.values.numbers import COMMA
from core.errors import UserError
from core.files.atomic import refuse_to_overwrite
from core.files.csv_output import Dialect, Strip, batch_rows, dialect_for, number_strip, text_cell, write_csv
from core.files.predictions.answers import RemarkCounter, answer_rows, fill_rows
from core.files.predictions.copied_rows import CopiedRows
from core.files.predictions.gap_ranges import GapRanges
from core.files.predictions.new_rows import NewRows
from core.model.model import Model, decide
from core.model.settings import USUAL_INTERVALS, Intervals
from core.progress import checkpoint, without_shares
from core.table import Floats, Indices, ReadOptions
from core.training.problem import Problem
from core.words import join_sentences, tr, trn

_DEFAULT_READING = ReadOptions()
_MAX_SCORES = 3


@dataclass(frozen=True)
class PredictedFile:
    rows: int
    predicted: int
    sentences: tuple[str, ...]

    @property
    def summary(self) -> str:
        return join_sentences(self.sentences)


def input_names(source: Path) -> tuple[str, ...]:
    """Returns the columns that `keep` can name."""
    return read_table(source).names


def predict_file(
    problem: Problem,
    model: Model,
    source: Path,
    output: Path,
    options: ReadOptions = _DEFAULT_READING,
    threshold: float = 0.5,
    keep: Sequence[str] | None = None,
    intervals: Intervals = USUAL_INTERVALS,
    as_probability: bool = False,
) -> PredictedFile:
    """Writes the source's rows as they are, each with its prediction and a note. Given `keep`, it writes
    only those columns and the prediction, which `as_probability` makes a probability instead of a class.
    """
    refuse_to_overwrite(output, source)
    if as_probability and not model.target.classes:
        raise UserError(
            tr("This model predicts a number, so it has no probability to write."),
            tr("Only a logistic model gives probabilities."),
        )
    # The bar follows the writing, which takes most of the time. The reading before it shows no share.
    with without_shares():
        new = NewRows(source, options, problem)
        dialect = dialect_for(output, new.used)
        if dialect.delimiter == ";" and problem.table.reading.used.decimal == COMMA:
            dialect = Dialect(";", COMMA)  # a file of whole numbers shows no mark of its own
        predictor = _Predictor(problem, model, new, threshold, dialect, keep, intervals, as_probability)
    # A submission is read by a program, which may take a byte order mark for part of the first name.
    names = "".join([*predictor.header(), *model.target.classes])
    is_ascii = keep is not None and names.isascii() and new.text is not None and new.text.isascii()
    write_csv(output, predictor.header(), predictor.batches(), dialect.delimiter, is_ascii)
    return predictor.result(output)


class _Predictor:
    def __init__(
        self,
        problem: Problem,
        model: Model,
        new: NewRows,
        threshold: float,
        dialect: Dialect,
        keep: Sequence[str] | None,
        intervals: Intervals,
        as_probability: bool,
    ) -> None:
        self._problem, self._model, self._new, self._threshold = problem, model, new, threshold
        self._dialect = dialect
        self._kept = None if keep is None else [new.position(name) for name in keep]
        self._only_probability = as_probability and keep is not None
        self._copied = CopiedRows(new, dialect.delimiter)
        self._filled, self._intervals = fill_rows(problem, new.table), intervals
        ranges = make_ranges(problem, model.theta) if keep is None else None
        self._ranges = (
            GapRanges(ranges, self._filled, intervals) if ranges and ranges.source(intervals) else None
        )
        labels = (*model.target.classes, "")
        self._labels = np.array([text_cell(text, dialect.delimiter) for text in labels], object)
        self._is_aside = np.isin(np.arange(new.table.rows), list(new.table.excluded))
        self._actual = None
        if target := new.table.find(model.target.name):
            with suppress(UserError):  # so many values cannot be the classes
                self._actual = model.target.encode(target)
        self._rows = self._predicted = 0
        self._remarks = RemarkCounter()
        self._scored: list[tuple[Floats, Floats]] = []

    def header(self) -> list[str]:
        target, own = self._model.target, self._new.header
        if self._kept is None:
            added = [f"predicted_{target.name}", *(f"probability_{label}" for label in target.classes)]
            level = f"{100 * self._intervals.level:g}"
            added += [f"low_{level}", f"high_{level}", "note"] if self._ranges else ["note"]
        else:
            own = [own[position] for position in self._kept]
            # A competition wants one probability for two classes, and one for each of three or more.
            is_each = self._only_probability and len(target.classes) > 2
            added = list(target.classes) if is_each else [target.name]
        # A column of the same name, such as the predictions of an earlier time, gives way to these.
        renamed = unique_names([*added, *own])[0][len(added) :]
        return [*(other if name in added else name for name, other in zip(own, renamed, strict=True)), *added]

    def batches(self) -> Iterator[list[Strip]]:
        lines = self._new.lines
        cost = len(self._new.header) + len(self._model.target.classes) + 4 + len(self._model.theta) // 4
        for wanted, strip in self._copied.batches(batch_rows(cost)):
            checkpoint(min(1.0, wanted[0] / lines[-1]))
            places = np.minimum(np.searchsorted(lines, wanted), len(lines) - 1)
            with np.errstate(all="ignore"):
                answers = self._answers(places, (lines[places] == wanted) & ~self._is_aside[places])
            if self._kept is None:
                yield [strip, *answers]
            else:
                yield [self._copied.only(strip, self._kept), *answers] if self._kept else answers

    def _answers(self, places: Indices, is_data: np.ndarray) -> list[Strip]:
        """Returns the added columns. Where `is_data` is true, `places` are the rows' places in the table."""
        model = self._model
        inputs, scores, figures, usable, remarks = answer_rows(
            self._problem, model, self._filled, places, is_data
        )
        notes, which = self._remarks.add(remarks)
        self._tally(scores, places, usable)
        strips = []
        if self._only_probability:
            figures = figures[1:] if len(figures) == 2 else figures
        elif model.target.classes:
            strips.append(self._labels[np.where(usable, decide(figures, self._threshold), -1)].tolist())
        if self._ranges:
            figures = np.vstack([figures, self._ranges.around(model, inputs, places)])
        if self._kept is None or not strips:
            strips.append(number_strip(np.where(usable, figures, np.nan).T, *self._dialect))
        if self._kept is None:
            cells = np.array([text_cell(note, self._dialect.delimiter) for note in notes], object)
            strips.append(cells[which].tolist())
        return strips

    def _tally(self, scores: Floats, places: Indices, usable: np.ndarray) -> None:
        self._rows += len(usable)
        self._predicted += int(np.count_nonzero(usable))
        if self._actual is not None and (known := usable & ~np.isnan(self._actual[places])).any():
            self._scored.append((scores[:, known], self._actual[places[known]]))

    def result(self, output: Path) -> PredictedFile:
        done = trn(
            "Predicted {predicted} of {count} row, and wrote {path}.",
            "Predicted {predicted} of {count} rows, and wrote {path}.",
            self._rows,
            predicted=self._predicted,
            path=str(output),
        )
        target = self._model.target
        remarks = [*self._remarks.summary(target.name)]
        if self._only_probability and len(target.classes) == 2:
            meaning = tr(
                "The column “{name}” holds the probability of “{label}”.",
                name=target.name,
                label=target.classes[1],
            )
            remarks.insert(0, meaning)
        notes = [str(summed_up(found))] if (found := self._new.notes) else []
        return PredictedFile(self._rows, self._predicted, (done, *remarks, self._scores_sentence(), *notes))

    def _scores_sentence(self) -> str:
        name = self._model.target.name
        if not self._new.table.find(name):
            return tr(
                "The predictions cannot be scored, because the file has no column “{name}” with the true "
                "values.",
                name=name,
            )
        if not self._scored:
            return tr(
                "The predictions cannot be scored, because no predicted row has a true value of “{name}” "
                "that the model can use.",
                name=name,
            )
        scores, y = (np.concatenate(parts, axis=-1) for parts in zip(*self._scored, strict=True))
        with np.errstate(all="ignore"):
            values = score_values(score(self._model, scores, y, self._threshold), is_training=False)
        phrases = [f"{score_name(id)} {score_text(id, value)}" for id, value in values.items()]
        return trn(
            "The predictions were compared with the true “{name}” in {count} row: {scores}.",
            "The predictions were compared with the true “{name}” in {count} rows: {scores}.",
            len(y),
            name=self._model.target.label,
            scores=phrases[:_MAX_SCORES],
        )
