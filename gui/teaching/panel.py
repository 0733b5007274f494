"""The lesson beside the app. A step unfolds downwards: read, guess, do, see why."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from core.lessons.attempt import NO_GUESS, Attempt, Outcome
from core.lessons.wording import STRONG, plain, tidied
from gui.teaching.guess_box import GuessBox
from gui.teaching.session import Session
from gui.theme import theme
from gui.widgets.controls import button, described
from gui.widgets.layout import Card, Item, Scroll, column, holding, row
from gui.widgets.text import Caption, Text, set_role
from gui.widgets.text_table import TextTable

# A table this small is shown in the lesson, because the data pane may have no room.
MOST_ROWS_SHOWN, MOST_COLUMNS_SHOWN = 6, 3
WHILE_PRESENTING = "If a control is hidden while presenting, press Do it for me."


def _write(label: Text, text: str) -> None:
    label.set_parts([(part, "strong" if i % 2 else "") for i, part in enumerate(text.split(STRONG))])
    label.setVisible(bool(text))


def _box(role: str, *items: Item) -> QFrame:
    frame, box = QFrame(), column(*items, spacing=4)
    box.setContentsMargins(9, 7, 9, 8)
    frame.setLayout(box)
    set_role(frame, role)
    return frame


def _verdict(outcome: Outcome, guess: str | None) -> str:
    if not outcome.answer:
        return ""
    lead = {True: "✓ Good guess.", False: "✗ Not this time.", None: ""}[outcome.was_right]
    return f"{STRONG}{lead}{STRONG}" + ("" if guess == outcome.answer else f" The answer: {outcome.answer}")


class LessonPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("lessonPanel")
        self.setAccessibleName("Lesson")
        self._session = session
        self._shown: object = None
        self.place, self.lesson_title = Caption(role="heading", elides=True), Text(role="muted")
        self.title, self.introduction = Text(role="large", name="lessonTitle"), Text(name="lessonText")
        self.rows = TextTable("The lesson's table", "The rows that this step uses.")
        self.question, self.own_guess = Text(name="lessonQuestion"), Text(role="muted")
        self.guess = GuessBox(session.guess)
        self.task, self.to_do = Text(name="lessonTask"), Text(role="muted", name="lessonToDo")
        self.again = button(
            "Set this step up again", "Put back this step's data and settings.", session.set_up_again, "link"
        )
        self.verdict, self.explanation = Text(name="lessonVerdict"), Text(name="lessonExplanation")
        self.remember = Text()
        self._asking = holding(column(self.question, self.guess, self.own_guess))
        self._doing = _box("calm", Caption("NOW TRY IT", "heading"), self.task, self.to_do, self.again)
        self._result = _box("calm", self.verdict, self.explanation)
        parts = (self.title, self.introduction, self.rows, self._asking, self._doing, self._result)
        self.page = Scroll(column(self.lesson_title, *parts, self.remember, None, spacing=8))
        described(self.page, "Lesson text", "The arrow keys scroll it. F6 goes to the app and back.")
        self.page.setToolTip("")
        self.page.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.page.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

        self.leave = button("Leave", "End the lesson and bring back your own work.", session.leave, "link")
        self.back = button("Back", "Go to the step before.", session.back)
        self.do_it = button("Do it for me", "Let the app do this step's task.", session.do_it)
        self.next = button("Next", "Go on.", session.forward, "primary")
        for name, each in {
            "Leave": self.leave,
            "Back": self.back,
            "DoIt": self.do_it,
            "Next": self.next,
        }.items():
            each.setObjectName(f"lesson{name}")
        card = Card()
        card.header.addWidget(self.place, 1)
        card.header.addWidget(self.leave)
        card.add((self.page, 1), row(self.back, None, self.do_it, self.next))
        box = column(card)
        box.setContentsMargins(7, 7, 0, 7)
        self.setLayout(box)
        self._scroll_soon = QTimer(self, interval=30, singleShot=True)
        self._scroll_soon.timeout.connect(self._scroll)
        theme.changed.connect(self._restyle)
        self._restyle()

    def focus(self) -> None:
        """On whatever the student needs next."""
        attempt = self._session.attempt
        if attempt and attempt.wants_guess:
            self.guess.first.setFocus()
        else:
            (self.next if attempt and attempt.outcome else self.page).setFocus()

    def _restyle(self) -> None:
        self.page.setStyleSheet(
            "QScrollArea { border: 0; border-left: 2px solid transparent; padding-left: 3px; }"
            f"QScrollArea:focus {{ border-color: {theme.colours.accent}; }}"
        )
        self._show_rows(self._session.attempt)
        self.refresh()
        self._scroll_soon.start()

    def refresh(self) -> None:
        session, lesson, attempt = self._session, self._session.lesson, self._session.attempt
        if lesson is None:
            return
        hint = f"Still to do: {session.to_do}." if session.to_do else ""
        self.to_do.show_text(WHILE_PRESENTING if theme.presenting else hint)
        phase = (lesson, session.index, attempt, attempt and attempt.guess, attempt and bool(attempt.outcome))
        if phase == self._shown:
            return
        self._shown, had_focus = phase, self.isAncestorOf(self.window().focusWidget())
        outcome = attempt.outcome if attempt else None
        self.place.setText(f"STEP {session.index + 1} OF {len(lesson.steps)}")
        self.lesson_title.setText(lesson.title)
        self.title.set_parts([(lesson.steps[session.index].title, "strong")])
        _write(self.introduction, attempt.introduction if attempt else "Setting it up…")
        self._show_rows(attempt)
        self._show_work(attempt)
        ending = tidied(lesson.remember or "") if outcome and session.is_last else ""
        _write(self.remember, ending and f"{STRONG}Remember.{STRONG} {ending}")
        self.back.setEnabled(session.index > 0)
        self.do_it.setVisible(outcome is None)
        self.do_it.setEnabled(attempt is not None)
        self.next.setVisible(outcome is not None)
        self.next.setText("Finish" if session.is_last else "Next")
        self.next.setAccessibleName(self.next.text())
        told = (self.title, self.introduction, self.question, self.task, self.verdict, self.explanation)
        self.page.setAccessibleDescription(" ".join(t.text() for t in told if t.isVisibleTo(self)))
        if had_focus:
            self.focus()
        self._scroll_soon.start()

    def _show_rows(self, attempt: Attempt | None) -> None:
        table = attempt.stage.before.table if attempt else None
        is_small = (
            table is not None and table.rows <= MOST_ROWS_SHOWN and len(table.columns) <= MOST_COLUMNS_SHOWN
        )
        self.rows.setVisible(is_small)
        if table and is_small:
            lines = [[each.text(i) for each in table.columns] for i in range(table.rows)]
            self.rows.fill(table.names, lines, wordy=())
            self.rows.resize(self.page.width(), self.rows.height())
            self.rows.fit_height()

    def _show_work(self, attempt: Attempt | None) -> None:
        outcome = attempt.outcome if attempt else None
        self._asking.setVisible(bool(attempt and attempt.question))
        self._doing.setVisible(bool(attempt and not attempt.wants_guess and not outcome))
        self._result.setVisible(outcome is not None)
        if attempt is None:
            return
        self.question.set_parts([(plain(attempt.question), "strong")])
        self.guess.setVisible(attempt.wants_guess)
        self.guess.ask(attempt.choices)
        self.own_guess.show_text("" if attempt.guess in (None, NO_GUESS) else f"Your guess: {attempt.guess}")
        _write(self.task, attempt.task)
        if outcome:
            set_role(self._result, {True: "good", False: "warning", None: "calm"}[outcome.was_right])
            _write(self.verdict, _verdict(outcome, attempt.guess))
            _write(self.explanation, outcome.explanation)

    def _scroll(self) -> None:
        """To the start of the newest part, or as near to it as the page goes."""
        newest = next((part for part in (self._result, self._doing) if not part.isHidden()), None)
        self.page.verticalScrollBar().setValue(newest.y() if newest else 0)
