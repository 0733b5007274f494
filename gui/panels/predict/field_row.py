"""One value to predict for: a field or a list of labels, and whatever there is to say about it."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from core.analysis.prediction_fields import Field
from core.model.features import shown_level
from core.words import tr
from gui.widgets import number_field
from gui.widgets.controls import Choice
from gui.widgets.layout import column, row
from gui.widgets.text import Caption, Text, set_role, shortened


def label_options(field: Field) -> list[tuple[str, str]]:
    usual = tr("usual: {label}", label=field.usual_text)
    return [("", usual), *((level, shown_level(level)) for level in field.levels)]


class FieldRow(QWidget):
    def __init__(self, typed_in: Callable[[str, str], object], entered: Callable[[], object]) -> None:
        super().__init__()
        self.field: Field | None = None
        self._typed_in = typed_in
        self.name, self.remark = Caption(elides=True), Text(role="muted")
        self.typed = number_field.Field(
            "", tr("Type a value to predict for. Left empty, it has its usual value.")
        )
        self.typed.textChanged.connect(self._report)
        self.typed.returnPressed.connect(entered)
        self.labels = Choice("", tr("Choose a label to predict for."), self._report, widest=130)
        self.setLayout(column(row((self.name, 1), self.typed, self.labels), self.remark, spacing=1))

    def take_focus(self) -> None:
        (self.labels if self.typed.isHidden() else self.typed).setFocus()
        self.typed.selectAll()

    def _report(self, text: str) -> None:
        if self.field:
            self._typed_in(self.field.name, text)

    def show_field(self, field: Field, text: str, fault: str, remark: str) -> None:
        if field is not self.field:
            name = shortened(field.name)
            self.name.setText(f"{name} ({field.unit})" if field.unit and field.unit not in name else name)
            self.typed.setPlaceholderText("" if field.idle or field.levels else field.usual_text)
            self.typed.updateGeometry()
            self.labels.offer(label_options(field) if field.levels else ())
            for control in (self.typed, self.labels):
                control.setAccessibleName(name)
                control.setEnabled(field.idle is None)
                control.setVisible((control is self.labels) == bool(field.levels))
        self.field = None  # so that showing the text does not report it
        self.labels.show_value(text)
        if self.typed.text() != (text := "" if field.idle else text):
            self.typed.setText(text)
        self.field = field
        set_role(self.typed, "wrong" if fault else "")
        set_role(self.remark, "error" if fault else "muted")
        self.remark.show_text(fault or str(field.idle or remark))
