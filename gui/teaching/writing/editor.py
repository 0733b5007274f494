"""The lesson editor, beside the window in which each step is set up."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import structs
from PySide6.QtCore import QEvent, QObject

from core.errors import UserError
from core.files.atomic import write_text
from core.lessons.course import built_in, from_source
from core.lessons.library import SUFFIX
from core.lessons.mistakes import Mistakes
from core.lessons.playing.staging import set_up
from core.lessons.reading import read_source
from core.lessons.schema import MOST_PLOTS, MOST_STEPS, MOST_TITLE, PLOTS, Lesson, LessonStep, Setup
from core.lessons.writing.capturing import setup_of, task_between
from core.lessons.writing.draft import draft_in, draft_of, empty_draft, new_step, source_of
from core.lessons.writing.preview import preview_of
from core.words import tr
from gui.files.file_dialogs import ask_to_save
from gui.files.questions import Button, ask, commit_typing
from gui.teaching.host import Host, widget_of
from gui.teaching.parts import SidePanel
from gui.teaching.side import Side
from gui.teaching.taking.classroom import ask_for_lesson
from gui.teaching.taking.session import Session
from gui.teaching.writing.outline import Outline
from gui.teaching.writing.step_form import StepForm
from gui.widgets.controls import button
from gui.widgets.layout import Scroll, column, holding, row
from gui.widgets.text import Caption, Text


class Editor(SidePanel):
    def __init__(self, host: Host, side: Side, session: Session) -> None:
        super().__init__("lessonEditor")
        self._host, self._side, self._session = host, side, session
        self.draft = self._saved = empty_draft()
        self._path: Path | None = None
        # The step whose form is open.
        self._index: int | None = None
        self._is_showing_start = False
        guarded = host.banner.guarding
        self._place = Caption(role="strong", elides=True)
        self.outline = Outline(self._edit_lesson, self._open_step, self.add_step, self._start_from)
        self.form = StepForm(self._edit_step, self._take_result)
        self.show_start = button(
            tr("Show the start in the window"),
            tr("Your own work comes back when you leave this step."),
            self._show_start,
            "link",
        )
        self.take_start = button(
            tr("Use the window as the start"),
            tr("The step will begin with what is on show now."),
            self._take_start,
            "link",
        )
        self._step_page = holding(column(self.form, self.show_start, self.take_start, spacing=4))
        self.mistakes = Text(role="error", name="lessonMistakes")
        self.page = Scroll(column(self.mistakes, self.outline, self._step_page, None))
        self.done = button(
            tr("All steps"), tr("Go back to the list of steps."), partial(self._open_step, None)
        )
        self.try_it = button(
            tr("Try it"), tr("Take the lesson as a student. No answers are kept."), guarded(self._try)
        )
        self.save = button(
            tr("Save…"), tr("Save the lesson and its data as one file."), guarded(self.save_as), "primary"
        )
        close = button(tr("Close"), tr("Hide the editor. The lesson stays in it."), self._shut, "link")
        self.lay_out(
            row((self._place, 1), close), (self.page, 1), row(self.done, None, self.try_it, self.save)
        )
        widget_of(host).installEventFilter(self)
        self._open_step(None)

    def open(self) -> None:
        if self._session.course:
            self._session.leave()
        self._side.open(self)

    def take_over(self, old: "Editor") -> None:
        self.draft, self._saved, self._path = old.draft, old._saved, old._path
        old._saved = old.draft
        self._open_step(None)
        if old.isVisible():
            self.open()

    def _shut(self) -> None:
        self._open_step(None)
        self._side.shut(self)

    def _submit(self, work: Callable[[], Any], done: Callable[[Any], None]) -> None:
        self._host.worker.submit(self, work, done, self._refuse, label=tr("Checking the lesson"))

    def _refuse(self, error: UserError) -> None:
        self.mistakes.show_text(f"{error.headline}\n{error.advice}".strip())
        self.page.verticalScrollBar().setValue(0)

    def _edit_lesson(self, **fields: Any) -> None:
        self.draft = structs.replace(self.draft, **fields)
        for each in (self.try_it, self.save):
            each.setEnabled(bool(self.draft.steps))

    def _edit_step(self, step: LessonStep) -> None:
        self._edit_lesson(steps=tuple(step if each.id == step.id else each for each in self.draft.steps))

    def _step_with(self, id: str | None, **fields: Any) -> None:
        """For a job's result: the texts may have been edited while it ran."""
        for index, step in enumerate(self.draft.steps):
            if step.id == id:
                self._edit_step(structs.replace(step, **fields))
                self._show_form(index)

    def _open_step(self, index: int | None) -> None:
        if self._is_showing_start:
            self._is_showing_start = False
            self._host.document.leave_lesson()
        self._index = index
        self._edit_lesson()
        self._place.setText(tr("Write a lesson") if index is None else tr("Step {number}", number=index + 1))
        self.outline.setVisible(index is None)
        for part in (self._step_page, self.done):
            part.setVisible(index is not None)
        self.page.verticalScrollBar().setValue(0)
        if index is None:
            self.outline.show_lesson(self.draft)
        else:
            self._show_form(index)
            self.form.title.setFocus()

    def _show_form(self, index: int) -> None:
        if index != self._index:
            return
        draft = self.draft
        self.form.show_step(draft.steps[index], self._host.tab)
        self._host.worker.submit(
            self.form,
            lambda: preview_of(draft, index),
            self.form.show_preview,
            lambda error: self.form.show_preview(None, str(error)),
        )

    def _capture(self, done: Callable[[Setup, tuple[str, ...]], None]) -> None:
        """The tab in front, with its plots as they are shown."""
        commit_typing(widget_of(self._host))
        self.mistakes.hide()
        tab, state = self._host.tab, self._host.document.workspace.state()
        options: dict[str, str] = {
            id: tab.view(id).option for id in ("fit", "cost", "landscape") if id in tab.shown_views
        }
        ids = (options[id] if id == "landscape" and options[id] in PLOTS else id for id in tab.shown_views)
        plots = tuple(id for id in ids if id in PLOTS and id != "table")[:MOST_PLOTS] or ("fit",)
        looks = {"tool": options.get("fit") or None, "log_scale": ("log" in options.get("cost", "")) or None}
        self._submit(lambda: structs.replace(setup_of(state), **looks), lambda setup: done(setup, plots))

    def add_step(self) -> None:
        def add(setup: Setup, plots: tuple[str, ...]) -> None:
            self._edit_lesson(steps=(*self.draft.steps, new_step(setup, plots)))
            self._open_step(len(self.draft.steps) - 1)

        if len(self.draft.steps) < MOST_STEPS:
            self._capture(add)
        else:
            self._refuse(UserError(tr("A lesson can have no more steps than {most}.", most=MOST_STEPS)))
        self.open()

    @property
    def _step(self) -> LessonStep:
        assert self._index is not None
        return self.draft.steps[self._index]

    def _take_start(self) -> None:
        id = self._step.id
        self._capture(lambda setup, _: self._step_with(id, setup=setup))

    def _show_start(self) -> None:
        def show(state: Any) -> None:
            self._is_showing_start = True
            self._host.banner.guarding(partial(self._host.document.show_lesson, state))()

        draft, index = self.draft, self._index or 0
        self._submit(lambda: set_up(draft, index).before, show)

    def _take_result(self) -> None:
        commit_typing(widget_of(self._host))
        self.mistakes.hide()
        draft, index, step, state = (
            self.draft,
            self._index or 0,
            self._step,
            self._host.document.workspace.state(),
        )

        def take(asked: dict[str, Any]) -> None:
            for now in self.draft.steps:
                if now.id == step.id:
                    self._step_with(step.id, task=structs.replace(now.task, **asked))

        self._submit(lambda: task_between(set_up(draft, index).before, state), take)

    def _try(self) -> None:
        draft, place = structs.replace(self.draft, title=self._name), self._index or 0

        def start(course: Any) -> None:
            self.mistakes.hide()
            self._is_showing_start = False
            self._host.banner.guarding(partial(self._session.start, course, place, is_trial=True))()

        self._submit(lambda: from_source(source_of(draft), draft.title), start)

    @property
    def _name(self) -> str:
        return self.draft.title.strip() or tr("Lesson")

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        """A lesson with mistakes is saved too, to be finished later. With no title it takes the file's."""
        name, host = self._name, self._host
        folder, stem = (self._path.parent, self._path.stem) if self._path else (host.preferences.folder, name)
        if (path := ask_to_save(widget_of(host), tr("Save the lesson"), folder, stem, SUFFIX)) is None:
            return
        if not self.draft.title.strip():
            self._edit_lesson(title=path.stem[:MOST_TITLE])
            self.outline.show_lesson(self.draft)
        draft = self.draft

        def work() -> Mistakes | None:
            write_text(source := source_of(draft), path)
            try:
                from_source(source, name)
            except Mistakes as mistakes:
                return mistakes.with_traceback(None)
            return None

        def done(mistakes: Mistakes | None) -> None:
            self._saved, self._path = draft, path
            self.mistakes.hide()
            if mistakes:
                self._refuse(UserError(tr("It is saved, but students cannot open it yet."), mistakes.advice))
            else:
                host.banner.say(tr("The lesson and its data are in {name}.", name=path.name), tone="good")
            if then:
                then()

        host.worker.submit(path, work, done, label=tr("Checking the lesson"))

    def _start_from(self, origin: str) -> None:
        """`origin` is "new", "file" or the id of a built-in lesson."""

        def take(draft: Lesson, path: Path | None = None) -> None:
            self.draft = self._saved = draft
            self._path = path
            self.mistakes.hide()
            self._open_step(None)

        def begin() -> None:
            if origin == "new":
                take(empty_draft())
            elif origin != "file":
                take(draft_of(built_in(origin)))
            elif path := ask_for_lesson(self._host):
                self._submit(lambda: draft_in(read_source(path), path.name), partial(take, path=path))

        self._unless_lost(begin)

    def _unless_lost(self, then: Callable[[], object]) -> None:
        if self.draft == self._saved:
            then()
            return
        question = tr("The lesson that you are writing is not saved. Save it first?")
        save = self._host.banner.guarding(partial(self.save_as, then))
        answers = [(Button.Save, tr("Save"), save), (Button.Discard, tr("Don't save"), then)]
        ask(widget_of(self._host), tr("Unsaved work"), question, answers)

    def _close_window(self) -> None:
        self._saved = self.draft
        widget_of(self._host).close()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Close and self.draft != self._saved:
            event.ignore()
            self._unless_lost(self._close_window)
            return True
        return False
