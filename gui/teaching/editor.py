"""A teacher writes a lesson in this editor, beside the window in which each step is set up."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import structs
from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton, QWidget

from core.document.project import TabState
from core.document.unsaved import Work
from core.errors import UserError
from core.files.project import Fingerprint, fingerprint
from core.lessons.capturing import setup_of
from core.lessons.course import Course, built_in, from_source
from core.lessons.draft import Draft, draft_in, draft_of, empty_draft, new_step, recorded_task, source_of
from core.lessons.library import numbered_titles
from core.lessons.mistakes import Mistakes
from core.lessons.reading import read_source
from core.lessons.rehearsal import preview_of
from core.lessons.schema import MAX_PLOTS, MAX_STEPS, MAX_TITLE, PLOTS, Lesson, LessonStep, Setup
from core.lessons.staging import set_up
from core.words import tr
from gui.files.dialogs import commit_typing
from gui.teaching.classroom import ask_for_lesson
from gui.teaching.host import Host, widget_of
from gui.teaching.parts import ChoiceButton, Side, SidePanel, WritingBox
from gui.teaching.session import Session
from gui.teaching.step_form import StepForm, labelled
from gui.widgets.controls import button, described
from gui.widgets.layout import Scroll, column, holding, row
from gui.widgets.text import Caption, Text, without_shortcut


class Editor(SidePanel):
    """The editor shows the Document's draft and asks for changes to it. It keeps no copy."""

    def __init__(self, host: Host, side: Side, session: Session) -> None:
        super().__init__("lessonEditor")
        self._host, self._side, self._session = host, side, session
        # It stands in for the draft until something is written.
        self._blank = Draft.opened(empty_draft())
        # This is the index of the step whose form is open.
        self._index: int | None = None
        self._is_showing_start = False
        guarded = host.banner.guarding
        self._place = Caption(role="strong", elides=True)
        self.outline = Outline(self._edit_lesson, self._open_step, self.add_step, self._start_from)
        self.form = StepForm(self._edit_step, self._take_result)
        self.show_start = button(
            tr("Show how this step starts"),
            tr(
                "Show what the student sees at the start of this step. Your own work comes back when you "
                "leave this step."
            ),
            self._show_start,
            "link",
        )
        self.take_start = button(
            tr("Start this step from what is shown now"),
            tr("The step will start with the table and settings that you see now."),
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
            tr("Try it"),
            tr("Try the lesson as a student would see it. No answers are saved."),
            guarded(self._try),
        )
        self.save = button(
            tr("Save…"),
            tr("Save the lesson and its data as one file."),
            guarded(host.saving.save_draft),
            "primary",
        )
        close = button(tr("Close"), tr("Hide the editor. Your lesson is not lost."), self._shut, "link")
        self.lay_out(
            row((self._place, 1), close), (self.page, 1), row(self.done, None, self.try_it, self.save)
        )
        host.document.draft_replaced.connect(self._show_other_draft)
        host.saving.draft_saved.connect(self._check_saved)
        self._open_step(None)

    @property
    def _held(self) -> Draft:
        return self._host.document.draft or self._blank

    @property
    def draft(self) -> Lesson:
        return self._held.lesson

    def open(self) -> None:
        if self._session.course:
            self._session.leave()
        self._side.open(self)

    def _show_other_draft(self) -> None:
        for slot in (self, self.form, self.mistakes):
            self._host.worker.cancel(slot)
        self._blank = Draft.opened(empty_draft())
        self.mistakes.hide()
        self._open_step(None)
        if self._host.document.draft is None:
            self._side.shut(self)

    def _shut(self) -> None:
        self._open_step(None)
        self._side.shut(self)

    def _submit(self, work: Callable[[], Any], done: Callable[[Any], None]) -> None:
        self._host.worker.submit(self, work, done, self._refuse, label=tr("Checking the lesson"))

    def _refuse(self, error: UserError, headline: str = "") -> None:
        lines = [labelled(each) for each in error.found] if isinstance(error, Mistakes) else [error.advice]
        self.mistakes.show_text("\n".join([headline or error.headline, *lines]).strip())
        self.page.verticalScrollBar().setValue(0)

    def _edit_lesson(self, **fields: Any) -> None:
        self._host.document.write_draft(replace(self._held, lesson=structs.replace(self.draft, **fields)))
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        for each in (self.try_it, self.save):
            each.setEnabled(bool(self.draft.steps))

    def _edit_step(self, step: LessonStep) -> None:
        self._edit_lesson(steps=tuple(step if each.id == step.id else each for each in self.draft.steps))

    def _change_step(self, id: str | None, change: Callable[[LessonStep], LessonStep]) -> None:
        """Puts a job's result in a step, whose texts may have been edited while the job ran."""
        for index, step in enumerate(self.draft.steps):
            if step.id == id:
                self._edit_step(change(step))
                self._show_form(index)

    def _open_step(self, index: int | None) -> None:
        if self._is_showing_start:
            self._is_showing_start = False
            self._host.document.leave_lesson()
        self._index = index
        self._enable_buttons()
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
        """Works out the setup of the tab in front, with its plots as they are shown."""
        commit_typing(widget_of(self._host))
        self.mistakes.hide()
        tab, state = self._host.tab, self._host.document.workspace.state()
        options: dict[str, str] = {
            id: tab.view(id).option for id in ("fit", "cost", "landscape") if id in tab.shown_views
        }
        ids = (options[id] if id == "landscape" and options[id] in PLOTS else id for id in tab.shown_views)
        plots = tuple(id for id in ids if id in PLOTS and id != "table")[:MAX_PLOTS] or ("fit",)
        looks = {"tool": options.get("fit") or None, "log_scale": ("log" in options.get("cost", "")) or None}
        self._submit(lambda: structs.replace(setup_of(state), **looks), lambda setup: done(setup, plots))

    def add_step(self) -> None:
        def add(setup: Setup, plots: tuple[str, ...]) -> None:
            self._edit_lesson(steps=(*self.draft.steps, new_step(setup, plots)))
            self._open_step(len(self.draft.steps) - 1)

        if len(self.draft.steps) < MAX_STEPS:
            self._capture(add)
        else:
            self._refuse(UserError(tr("A lesson can have at most {most} steps.", most=MAX_STEPS)))
        self.open()

    def _take_start(self) -> None:
        id = self.draft.steps[self._index or 0].id
        self._capture(lambda setup, _: self._change_step(id, partial(structs.replace, setup=setup)))

    def _show_start(self) -> None:
        def show(state: TabState) -> None:
            self._is_showing_start = True
            self._host.document.show_lesson(state)

        draft, index = self.draft, self._index or 0
        self._submit(lambda: set_up(draft, index).before, show)

    def _take_result(self) -> None:
        commit_typing(widget_of(self._host))
        self.mistakes.hide()
        draft, index = self.draft, self._index or 0
        state = self._host.document.workspace.state()

        def take(asked: dict[str, Any]) -> None:
            self._change_step(
                draft.steps[index].id,
                lambda now: structs.replace(now, task=structs.replace(now.task, **asked)),
            )

        self._submit(lambda: recorded_task(draft, index, state), take)

    def _try(self) -> None:
        title = self.draft.title.strip() or tr("Lesson")
        draft, place = structs.replace(self.draft, title=title), self._index or 0

        def start(course: Course) -> None:
            self.mistakes.hide()
            self._is_showing_start = False
            self._session.start(course, place, is_trial=True)

        self._submit(lambda: from_source(source_of(draft), draft.title), start)

    def _check_saved(self, saved: Draft) -> None:
        """Lists the mistakes that would stop a student from opening the file that has been saved."""

        def tell(mistakes: UserError) -> None:
            headline = tr("The lesson is saved, but students cannot open it until you correct its mistakes.")
            self._refuse(mistakes, headline)

        self.outline.show_lesson(self.draft)  # it may have taken its title from the file
        self.mistakes.hide()
        self._host.worker.submit(
            self.mistakes,
            lambda: from_source(source_of(saved.lesson), saved.lesson.title),
            failed=tell,
            label=tr("Checking the lesson"),
        )

    def _start_from(self, origin: str) -> None:
        """Starts another draft. `origin` is "new", "file" or the id of a built-in lesson."""
        document = self._host.document

        def begin() -> None:
            if origin == "new":
                document.start_draft(Draft.opened(empty_draft()))
            elif origin != "file":
                document.start_draft(Draft.opened(draft_of(built_in(origin))))
            elif path := ask_for_lesson(self._host):
                self._submit(partial(_read_draft, path), lambda read: document.start_draft(*read))

        self._host.saving.unless_work_is_lost(begin, Work.DRAFT)


def _read_draft(path: Path) -> tuple[Draft, Fingerprint]:
    found = fingerprint(path)  # first, so that a change during the reading is noticed later
    return Draft.opened(draft_in(read_source(path), path.name), path), found


class _Line(QWidget):
    def __init__(
        self, edit: Callable[[], object], move_up: Callable[[], object], remove: Callable[[], object]
    ) -> None:
        super().__init__()
        self.title = ChoiceButton(edit)
        self.up = described(
            button("↑", "", move_up, "tool"), tr("Move up"), tr("Swap this step with the step before it.")
        )
        self.remove = described(button("✕", "", remove, "tool"), tr("Remove"), tr("Remove this step."))
        self.setLayout(row((self.title, 1), self.up, self.remove, spacing=3))


class Outline(QWidget):
    def __init__(
        self,
        edited: Callable[..., object],
        open_step: Callable[[int], object],
        add_step: Callable[[], object],
        start_from: Callable[[str], object],
    ) -> None:
        """The outline calls `edited` with the lesson's changed fields, by name."""
        super().__init__()
        self._edited, self._open_step = edited, open_step
        self._lesson = empty_draft()
        self._removed: tuple[int, LessonStep] | None = None
        self.title = described(
            QLineEdit(maxLength=MAX_TITLE), tr("Title"), tr("The title must not tell students the answer.")
        )
        self.title.textEdited.connect(lambda text: self._change(title=text))
        tip = tr("Students read this text at the end of the lesson. You can leave it empty.")
        self.remember = WritingBox(
            tr("What to remember"), tip, lambda text: self._change(remember=text or None)
        )
        self.remember.setPlaceholderText(tip)
        self.lines: list[_Line] = []
        self._list = column(spacing=4)
        self.add = button(
            tr("Add this as a step"),
            tr("The step will start with the table and settings that you see now."),
            add_step,
        )
        self.put_back = button(
            tr("Put the removed step back"), tr("Undo the last removal."), self._put_back, "link"
        )
        how = Text(
            tr(
                "Open a table, and choose the settings that students should start with. Then press “Add "
                "this as a step”."
            )
        )
        self.setLayout(
            column(
                *(Text(tr("Title"), role="strong"), self.title, Text(tr("The steps"), role="strong")),
                *(holding(self._list), self.put_back, how, row(self.add, None)),
                *(Text(tr("What to remember"), role="strong"), self.remember, self._origins(start_from)),
            )
        )

    def _origins(self, start_from: Callable[[str], object]) -> QPushButton:
        self.origins = menu = QMenu(self)
        menu.addAction(tr("An empty lesson"), partial(start_from, "new"))
        menu.addAction(tr("A lesson file…"), partial(start_from, "file"))
        menu.addSeparator()
        for id, title in numbered_titles().items():
            menu.addAction(without_shortcut(title), partial(start_from, id))
        opener = button(
            tr("Edit another lesson ▾"),
            tr("Edit a new lesson, a lesson file, or a copy of a built-in lesson."),
            role="link",
        )
        opener.setMenu(menu)
        return opener

    def show_lesson(self, lesson: Lesson) -> None:
        if lesson.id != self._lesson.id:
            self._removed = None
        self._lesson = lesson
        self.title.setText(lesson.title)
        self.remember.show_text(lesson.remember or "")
        for index in range(len(self.lines), len(lesson.steps)):
            self.lines.append(
                _Line(*(partial(act, index) for act in (self._open_step, self._move_up, self._remove)))
            )
            self._list.addWidget(self.lines[-1])
        for index, line in enumerate(self.lines):
            line.setVisible(index < len(lesson.steps))
            line.up.setEnabled(index > 0)
            if index < len(lesson.steps):
                line.title.show_choice(f"{index + 1}. {lesson.steps[index].title}", tr("Edit this step."))
        self.put_back.setVisible(self._removed is not None and len(lesson.steps) < MAX_STEPS)

    def _change(self, **fields: object) -> None:
        self._lesson = structs.replace(self._lesson, **fields)
        self._edited(**fields)

    def _reorder(self, steps: list[LessonStep]) -> None:
        self._change(steps=tuple(steps))
        self.show_lesson(self._lesson)

    def _move_up(self, index: int) -> None:
        steps = list(self._lesson.steps)
        steps.insert(index - 1, steps.pop(index))
        self._reorder(steps)

    def _remove(self, index: int) -> None:
        steps = list(self._lesson.steps)
        self._removed = index, steps.pop(index)
        self._reorder(steps)

    def _put_back(self) -> None:
        assert self._removed is not None
        steps = list(self._lesson.steps)
        steps.insert(*self._removed)
        self._removed = None
        self._reorder(steps)
