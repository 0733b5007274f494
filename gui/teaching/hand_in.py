"""This dialog says whose work is being handed in, reminds them of what they skipped, and saves it."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLineEdit

from core.document.coursework import MAX_NAME_LENGTH, LessonRecord, Person, named
from core.errors import UserError
from core.lessons.assignment import lessons_left, unwritten
from core.words import tr
from gui.teaching.host import Host, widget_of
from gui.teaching.parts import tinted
from gui.theme import theme
from gui.widgets.controls import LinkText, button, described
from gui.widgets.dialog import Dialog
from gui.widgets.layout import row
from gui.widgets.text import Caption, Text

MAX_REMINDERS = 6


class HandInDialog(Dialog):
    def __init__(self, host: Host, go_to: Callable[[LessonRecord, int], object]) -> None:
        super().__init__(widget_of(host), tr("Hand in your work"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._host, self._go_to, work = host, go_to, host.document.coursework
        grid = QGridLayout()
        grid.setColumnStretch(0, 2)
        grid.setColumnStretch(1, 1)
        name_tip = tr("Type the name as your teacher knows it.")
        id_tip = tr("Type the student number, if your school uses one.")
        self.name = _field(grid, 0, 0, tr("Your name"), name_tip, work.student)
        self.id = _field(grid, 0, 1, tr("Your ID (optional)"), id_tip, work.student_id)
        self.partner = _field(
            grid, 2, 0, tr("Your partner’s name, if you work in a pair"), name_tip, work.partner.name
        )
        self.partner_id = _field(grid, 2, 1, tr("Partner’s ID (optional)"), id_tip, work.partner.id)
        warning = tr(
            "These answers were already handed in by {names}. If that is not you, press Cancel. "
            "Then start a lesson to begin your own work.",
            names=work.names,
        )
        earlier = Text(warning, "muted")
        earlier.setHidden(not work.people)
        self.reminders = self._reminders()
        to_do = tinted(
            "warning",
            Text(tr("Your work is not finished, but you can still hand it in."), "strong"),
            *self.reminders,
        )
        to_do.setHidden(not self.reminders)
        self.fault = Text(role="error")
        self.save = button(
            tr("Hand in…"), tr("Save your work under your name, for your teacher."), self._save, "primary"
        )
        cancel = self.close_button(tr("Cancel"))
        self.lay_out(grid, earlier, to_do, self.fault, None, row(None, self.save, cancel), spacing=8)
        self.save.setDefault(True)
        self.setMinimumWidth(theme.pixels(520))
        self.name.setFocus()

    def _reminders(self) -> list[LinkText]:
        work = self._host.document.coursework
        found = [
            (tr("Finish “{lesson}”", lesson=record.title), record, record.place)
            for record in lessons_left(work)
            if not record.is_done
        ]
        for record in work.taken:
            for step in (step for step in unwritten(record) if step.is_done):
                words = tr(
                    "Write your answer to “{step}” in “{lesson}”", step=step.title, lesson=record.title
                )
                found.append((words, record, record.steps.index(step)))
            for place, step in enumerate(record.steps if record.is_done else ()):
                if step.is_challenge and not (step.is_done or step.is_removed):
                    words = tr(
                        "Try the challenge “{step}” in “{lesson}”", step=step.title, lesson=record.title
                    )
                    found.append((words, record, place))
        links = []
        for words, record, place in found[:MAX_REMINDERS]:
            links.append(LinkText(partial(self._go_back, record, place)))
            links[-1].setAutoDefault(False)
            links[-1].setParent(self)  # or showing it would open a window
            links[-1].offer(words, tr("Go back to this step."))
        return links

    def _go_back(self, record: LessonRecord, place: int) -> None:
        self.reject()
        self._go_to(record, place)

    def _save(self) -> None:
        document, saving = self._host.document, self._host.saving
        partner = Person(self.partner.text(), self.partner_id.text())
        work = named(document.coursework, self.name.text(), self.id.text(), partner)
        try:
            if not work.student or (work.partner.id and not work.partner.name):
                (self.partner if work.student else self.name).setFocus()
                raise UserError(tr("Type a name."))
            path = saving.ask_where(work.file_stem)
        except UserError as error:
            self.fault.setText(str(error))
            return
        # The names change only with the file, or Save could put one student's name in another's hand-in.
        if path:
            document.change_coursework(lambda _: replace(work, handed_in=time.time()))
            self.accept()
            self._host.banner.dismiss()
            saving.save_to(path)


def _field(grid: QGridLayout, line: int, place: int, name: str, tip: str, text: str) -> QLineEdit:
    field = described(QLineEdit(text, maxLength=MAX_NAME_LENGTH), name, tip)
    grid.addWidget(Caption(name), line, place)
    grid.addWidget(field, line + 1, place)
    return field
