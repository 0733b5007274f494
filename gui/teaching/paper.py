"""This dialog saves any lesson as a worksheet, or as the key to one."""

from functools import partial

from core.files.atomic import refuse_to_overwrite
from core.lessons.library import END_TEST, END_TEST_IS_PUBLIC, numbered_titles
from core.lessons.worksheet import lesson_named, write_worksheet
from core.words import tr, trc
from gui.teaching.classroom import ask_for_lesson
from gui.teaching.host import Host, widget_of
from gui.widgets.controls import Choice, button
from gui.widgets.dialog import Dialog
from gui.widgets.layout import row
from gui.widgets.text import Text


class PaperDialog(Dialog):
    def __init__(self, host: Host) -> None:
        super().__init__(widget_of(host), tr("Save a worksheet"))
        self._host = host
        lessons = [(str(number), title) for number, title in enumerate(numbered_titles().values(), 1)]
        self.caution = Text(role="caution")
        self.caution.hide()
        self.lesson = Choice(
            tr("Lesson"), tr("Choose a lesson."), self._show_caution, [*lessons, ("", tr("A lesson file…"))]
        )
        self.worksheet = button(
            tr("Save the worksheet…"),
            tr("The worksheet has each step's picture and question, and space to write."),
            host.banner.guarding(partial(self._save, False)),
            "primary",
        )
        self.key = button(
            tr("Save the answer key…"),
            tr(
                "The answer key has the picture after each task, the explanations and examples of good "
                "answers."
            ),
            host.banner.guarding(partial(self._save, True)),
        )
        how = Text(tr("Open the saved page in a browser to print it."), role="muted")
        self.lay_out(self.lesson, how, self.caution, row(self.worksheet, self.key, None, self.close_button()))

    def _show_caution(self, number: str) -> None:
        is_test = number == str(list(numbered_titles()).index(END_TEST) + 1)
        self.caution.show_text(tr(END_TEST_IS_PUBLIC) if is_test else "")
        self.resize(self.width(), self.heightForWidth(self.width()))

    def _save(self, key: bool) -> None:
        host, number = self._host, self.lesson.value
        source = None if number else ask_for_lesson(host)
        if not (number or source):
            return
        word = trc("file name", "answer key") if key else trc("file name", "worksheet")
        # The suggested name starts with that of the lesson's file, or with a built-in lesson's number.
        beside = source or host.preferences.folder / f"{tr('Lesson')} {number}"
        if path := host.exporting.ask_where(self.windowTitle(), word, ".html", beside):
            refuse_to_overwrite(path, source)
            name = number or str(source)
            host.exporting.write(path, lambda path: write_worksheet(lesson_named(name), path, key))
