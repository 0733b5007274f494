"""One column at a glance: its counts, its spread and a small histogram."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from core import formatting
from core.data.summary import Summary
from core.table import Column
from gui.theme import theme
from gui.widgets.layout import column, row
from gui.widgets.text import Caption, Text


class _Histogram(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.counts: tuple[int, ...] = ()
        self.setAccessibleName("Histogram of the column")
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(theme.pixels(96), theme.pixels(22))

    def paintEvent(self, event: QPaintEvent) -> None:
        tallest = max(self.counts, default=0)
        with QPainter(self) as painter:
            for i, count in enumerate(self.counts):
                width = self.width() / len(self.counts)
                height = max(1.0, self.height() * count / tallest) if count else 0
                bar = QRectF(i * width, self.height() - height, width - 1, height)
                painter.fillRect(bar, QColor(theme.colours.of_class(0)))


class ColumnSummary(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.name, self.histogram = Caption(role="strong", elides=True), _Histogram()
        self.figures = Text(role="muted")
        self.setLayout(column(row((self.name, 1), self.histogram), self.figures, spacing=2))

    def show_summary(self, shown: Column, summary: Summary | None, target: str) -> None:
        self.name.setText(shown.name)
        self.histogram.counts = summary.histogram if summary else ()
        self.histogram.update()
        self.figures.setText(
            "\N{NO-BREAK SPACE}· ".join(_figures(shown, summary, target)) if summary else "Counting…"
        )


def _figures(shown: Column, summary: Summary, target: str) -> list[str]:
    figures = [formatting.counted(summary.count, "value"), f"{summary.missing:,} missing"]
    if shown.levels:
        figures.append(formatting.listed(shown.levels, 3))
    elif summary.low is not None and summary.high is not None and shown.kind == "date":
        figures.append(f"{formatting.date(summary.low)} to {formatting.date(summary.high)}")
    elif summary.low is not None:
        low, high, mean, sd = map(formatting.number, (summary.low, summary.high, summary.mean, summary.sd))
        figures += [f"mean {mean}", f"SD {sd}", f"{low} to {high}"]
    if summary.correlation is not None:
        figures.append(f"correlation with {target} {summary.correlation:.2f}")
    return [figure.replace(" ", "\N{NO-BREAK SPACE}") if len(figure) < 24 else figure for figure in figures]
