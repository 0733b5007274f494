"""Predictions for every row of a file."""

from collections import Counter
from collections.abc import Iterator
from contextvars import copy_context
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from core.analysis.inference import infer
from core.analysis.scores import score
from core.data.read.names import unique_names
from core.data.values.cells import is_missing
from core.data.values.numbers import COMMA, POINT
from core.data.values.textual import is_blank_label
from core.engine.design.terms import Feature
from core.engine.model import Model, decide
from core.engine.problem import Problem
from core.files.atomic import refuse_to_overwrite
from core.files.copied_rows import CopiedRows
from core.files.csv_output import Strip, batch_rows, number_strip, text_cell, write_csv
from core.files.new_rows import NewRows
from core.formatting import counted, listed
from core.progress import checkpoint, watched_by
from core.table import Floats, Indices, ReadOptions, label_key
from core.views.description import score_cells

_WORK_IT_OUT = ReadOptions()
# What a label stands for when it is not one of the feature's levels.
_MISSING, _UNSEEN = -1.0, -2.0


@dataclass(frozen=True)
class PredictedFile:
    rows: int
    predicted: int
    sentences: tuple[str, ...]

    @property
    def summary(self) -> str:
        return " ".join(self.sentences)


def predict_file(
    problem: Problem,
    model: Model,
    source: Path,
    output: Path,
    options: ReadOptions = _WORK_IT_OUT,
    threshold: float = 0.5,
) -> PredictedFile:
    """Writes the source's rows as they are, each with its prediction or an empty cell."""
    refuse_to_overwrite(output, source)
    # The bar follows the writing, which takes most of the time. The reading before it shows no share.
    outer = copy_context()
    with watched_by(lambda _: outer.run(checkpoint)):
        new = NewRows(source, options, problem)
        # Where a spreadsheet wrote semicolons, it will expect them back.
        delimiter = "\t" if output.suffix.lower() == ".tsv" else ";" if new.used.delimiter == ";" else COMMA
        predictor = _Predictor(problem, model, new, threshold, delimiter)
    write_csv(output, predictor.header(), predictor.batches(), delimiter)
    return predictor.result(output)


class _Predictor:
    def __init__(
        self, problem: Problem, model: Model, new: NewRows, threshold: float, delimiter: str
    ) -> None:
        self._problem, self._model, self._new, self._threshold = problem, model, new, threshold
        self._inference = infer(problem, model.theta) if problem.is_linear else None
        self._delimiter = delimiter
        marks = new.used.decimal, problem.table.reading.used.decimal
        self._mark = COMMA if delimiter == ";" and COMMA in marks else POINT
        self._copied = CopiedRows(new, delimiter)
        self._inputs = [feature.read(new.table.column(feature.name)) for feature in model.recipe.features]
        self._labels = np.array([text_cell(text, delimiter) for text in (*model.target.classes, "")], object)
        self._is_aside = np.isin(np.arange(new.table.rows), list(new.table.excluded))
        target = new.table.find(model.target.name)
        self._actual = None if target is None else model.target.encode(target)
        self._rows = self._predicted = self._outside = 0
        self._faults: Counter[str] = Counter()
        self._scored: list[tuple[Floats, Floats]] = []

    def header(self) -> list[str]:
        target = self._model.target
        added = [f"predicted_{target.name}", *(f"probability_{label}" for label in target.classes)]
        added += ["low_95", "high_95"] if self._inference else []
        # The predictions of an earlier time give way to these.
        renamed = unique_names([*added, *self._new.header])[0][len(added) :]
        own = zip(self._new.header, renamed, strict=True)
        return [*(other if name in added else name for name, other in own), *added]

    def batches(self) -> Iterator[list[Strip]]:
        lines = self._new.lines
        cost = len(self.header()) + len(self._model.theta) // 4
        for wanted, strip in self._copied.batches(batch_rows(cost)):
            checkpoint(min(1.0, wanted[0] / lines[-1]))
            places = np.minimum(np.searchsorted(lines, wanted), len(lines) - 1)
            with np.errstate(all="ignore"):
                answers = self._answers(strip, places, (lines[places] == wanted) & ~self._is_aside[places])
            yield [strip, *answers]

    def _answers(self, rows: Strip, places: Indices, is_data: np.ndarray) -> list[Strip]:
        """The added columns. `places` are the rows' places in the table, where `is_data`."""
        model, usable = self._model, is_data.copy()

        def rule_out(faulty: np.ndarray, reason: str) -> None:
            self._faults[reason] += int(np.count_nonzero(faulty & is_data))
            usable[faulty] = False

        self._faults["the row is empty, is not data or has too many cells"] += int(np.count_nonzero(~is_data))
        inputs, outside = [values[places] for values in self._inputs], np.zeros(len(rows), bool)
        extents = self._problem.extents
        for feature, values, (low, _, high) in zip(model.recipe.features, inputs, extents, strict=True):
            if feature.kind == "category":
                unread = np.flatnonzero(np.isnan(values))
                values[unread] = self._codes(feature, [rows[row] for row in unread.tolist()])
                rule_out(values == _MISSING, f"“{feature.name}” is missing")
                rule_out(values == _UNSEEN, f"“{feature.name}” has a label that training never saw")
            else:
                rule_out(np.isnan(values), f"“{feature.name}” is missing or is not a {feature.kind}")
                rule_out(feature.log & (values <= 0), f"“{feature.name}” is not above 0, so it has no log")
                outside |= (values < low) | (values > high)
        scores = model.scores(inputs)
        figures = list(model.chances_from(scores) if model.target.classes else model.in_target_units(scores))
        rule_out(usable & ~np.isfinite(figures).all(axis=0), "the answer is too large to work out")
        self._tally(scores, places, usable, outside)

        if self._inference:
            figures += self._inference.prediction_interval(model, inputs)
        numbers = number_strip(np.where(usable, figures, np.nan).T, self._delimiter, self._mark)
        if not model.target.classes:
            return [numbers]
        decided = np.where(usable, decide(np.array(figures), self._threshold), -1)
        return [self._labels[decided].tolist(), numbers]

    def _codes(self, feature: Feature, rows: Strip) -> list[float]:
        """From the cells' text, so that training decides whether the likes of NA are labels."""
        position = self._new.position(feature.name)
        assert position is not None
        cells = self._copied.cells(rows, position)
        levels = {label_key(level): float(code) for code, level in enumerate(feature.levels)} if cells else {}
        codes = {
            text: levels.get(
                label_key(text), _MISSING if is_blank_label(text) or is_missing(text) else _UNSEEN
            )
            for text in set(cells)
        }
        return [codes[text] for text in cells]

    def _tally(self, scores: Floats, places: Indices, usable: np.ndarray, outside: np.ndarray) -> None:
        self._rows += len(usable)
        self._predicted += int(np.count_nonzero(usable))
        self._outside += int(np.count_nonzero(usable & outside))
        if self._actual is not None and (known := usable & ~np.isnan(self._actual[places])).any():
            self._scored.append((scores[:, known], self._actual[places[known]]))

    def result(self, output: Path) -> PredictedFile:
        sentences = [f"Predicted {self._predicted:,} of {counted(self._rows, 'row')}, and wrote {output}."]
        if reasons := [f"{reason} ({count:,})" for reason, count in self._faults.items() if count]:
            empty = counted(self._rows - self._predicted, "row has", "rows have")
            sentences.append(f"{empty} no prediction, because {listed(reasons)}.")
        if self._outside:
            rows = counted(self._outside, "row lies", "rows lie")
            sentences.append(f"{rows} outside the training data, where the model is less to be trusted.")
        if self._scored:
            sentences.append(self._scores_sentence())
        features = [f for f in self._model.recipe.features if f.kind != "category"]
        notes = [note for feature in features for note in self._new.table.column(feature.name).notes]
        return PredictedFile(self._rows, self._predicted, (*sentences, *self._new.notes, *notes))

    def _scores_sentence(self) -> str:
        scores, y = (np.concatenate(parts, axis=-1) for parts in zip(*self._scored, strict=True))
        with np.errstate(all="ignore"):
            names, values = score_cells({"known": score(self._model, scores, y, self._threshold)})
        shown = [f"{name} {value}" for name, value in zip(names[1:4], values[1:4], strict=True)]
        return f"Against the known {self._model.target.label} of {counted(len(y), 'row')}: {listed(shown)}."
