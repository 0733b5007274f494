"""The coach's line says one thing about the run or the model, and its card says the rest."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal

from core.analysis.coach.run_diagnosis import diagnose
from core.analysis.coach.verdicts import Diagnosis, Look
from core.model.split import RowUse
from core.words import join_sentences, tr, trn
from gui.panels.rows_used import rows_sentence
from gui.panels.view import View
from gui.state.tab_model import TabModel
from gui.theme import TEXT_SIZES
from gui.widgets.controls import button, relabel
from gui.widgets.layout import Scroll, column
from gui.widgets.notice import Notice, Offer
from gui.widgets.text import Caption, Text

# The coach knows these cards by other names than their ids.
CARDS = {"errors": "residuals", "influence": "leverage", "column": "explore"}


def _diagnosis(tab: TabModel) -> Diagnosis | None:
    run = tab.workspace.run
    return diagnose(run, tab.workspace.index, tab.results.verdict, tab.workspace.threshold) if run else None


def _offers(tab: TabModel, found: Diagnosis, show_view: Callable[[str, str], object]) -> list[Offer]:
    def look_at(look: Look) -> None:
        if look.rows:
            tab.workspace.select_rows(look.rows)
        if look.view == "improve":
            show_view("models", "improve")
        else:
            show_view(CARDS.get(look.view, look.view), look.column or "")

    offers: list[Offer] = [(found.look.label, partial(look_at, found.look))] if found.look else []
    if (fix := found.fix) and not (fix.exclude and tab.workspace.is_read_only):
        offers.append((fix.label, partial(tab.playback.apply_fix, fix)))
    return offers


class CoachLine(Notice):
    """The line keeps its height, so that the panes above stay put. Its card has whatever does not fit."""

    view_asked = Signal(str, str)  # a card's id, and its option

    def __init__(self, tab: TabModel) -> None:
        super().__init__("statusText")
        self._tab, self._is_of_rows = tab, False
        self._others = ""  # counts what else the card has to say
        self.more = button("", tr("See all the advice and warnings."), self._show_card, "tool")
        self.line.addWidget(self.more, 0, Qt.AlignmentFlag.AlignVCenter)
        # Words may be cut in the middle of a layout, which would miss a button that was shown then.
        self.message.cut_changed.connect(self._place_buttons, Qt.ConnectionType.QueuedConnection)
        self.message.setAccessibleName(tr("Coach"))
        tab.results.changed.connect(self._refresh)
        self._refresh()

    def describe_rows(self, of_rows: bool) -> None:
        """Makes the line say which rows will be used, which is what matters in the Data stage."""
        if of_rows != self._is_of_rows:
            self._is_of_rows = of_rows
            self._refresh()

    def keep_room(self, lines: int) -> None:
        margin = 2 if lines < 3 else 0  # few messages need a third line
        self.line.setContentsMargins(11, margin, 7, margin)
        self.message.keep_room(lines, TEXT_SIZES["body"], TEXT_SIZES["small"])

    def _show_card(self) -> None:
        self.view_asked.emit("advice", "")

    def _place_buttons(self) -> None:
        """Leaves to the card the first of the buttons, if they would crowd the words."""
        relabel(self.more, self._others or tr("More…"))
        offered = shown = self.buttons[: len(self._offers)]
        while len(shown) > 1 and self._crowds_words([*shown, self.more]):
            shown = shown[1:]
        for each in offered:
            each.setVisible(each in shown)
        self.more.setVisible(bool(self._others) or self.message.is_cut or shown != offered)

    def _refresh(self) -> None:
        self._others = ""
        self._say_now()
        self._place_buttons()

    def _say_now(self) -> None:
        workspace = self._tab.workspace
        run, found = workspace.run, _diagnosis(self._tab)
        if workspace.error:
            self.say(workspace.error.headline, workspace.error.advice, "warning")
        elif run is None or found is None:
            self.say(tr("Working."), tr("Reading the rows and calculating the best fit."))
        elif self._is_of_rows:
            self._say_rows(run.problem.design.row_use)
        elif self._has_new_settings():
            step = workspace.step.number
            self.say(
                tr("New settings."),
                tr(
                    "Press Train to continue from step {step} with these settings, or Reset to start again.",
                    step=step,
                ),
            )
        else:
            offers = _offers(self._tab, found, self.view_asked.emit)
            if not workspace.position and workspace.method.start and not offers:
                offers = [(tr("Clear the starting values"), partial(workspace.change_method, start=None))]
            if found.others:
                self._others = trn("{count} more…", "{count} more…", len(found.others))
            self.say(found.headline, found.why, found.tone, offers)

    def _say_rows(self, use: RowUse) -> None:
        workspace = self._tab.workspace
        offers: list[Offer] = (
            [(use.other_text, partial(workspace.change_spec, missing=use.other))] if use.other else []
        )
        if warnings := workspace.prepared and workspace.prepared.warnings:
            self._others = trn("{count} note…", "{count} notes…", len(warnings))
        reasons = list(map(str, use.why))
        if use.filled:  # the last reason lists every column that was filled
            reasons[-1] = trn(
                "The app filled in the missing values of {count} row.",
                "The app filled in the missing values of {count} rows.",
                use.filled,
            )
        if left_out := workspace.table.reading.rows_left_out:
            in_reading = trn(
                "The app left out {count} row when it read the file.",
                "The app left out {count} rows when it read the file.",
                left_out,
            )
            reasons.insert(0, in_reading)
        why = join_sentences(reasons) or tr("Press Train, or change the columns first.")
        is_whole = use.used == use.total and not left_out
        self.say(rows_sentence(use, workspace.table), why, "calm" if is_whole else "warning", offers)

    def _has_new_settings(self) -> bool:
        """Says whether the user, and not the automatic method, has just made a change part-way."""
        workspace = self._tab.workspace
        plans = workspace.run.plans if workspace.run else ()
        is_at_change = len(plans) > 1 and workspace.step.number == plans[-1].first_step
        return is_at_change and plans[-1].method != plans[-2].method and not workspace.has_ended


class AdviceView(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self.notices: list[Notice] = []
        self._found = column()
        self._notes_title = Caption(tr("About the rows and columns"), "strong")
        self.notes = Text(name="warningsText")
        self.add_tools(
            button(tr("Close"), tr("Close this, and change nothing."), self.close_asked.emit, "link")
        )
        self.add((Scroll(column(self._found, self._notes_title, self.notes, None, spacing=10)), 1))

    def refresh(self) -> None:
        first, prepared = _diagnosis(self.tab), self.workspace.prepared
        findings = [first, *first.others] if first else []
        while len(self.notices) < len(findings):
            self.notices.append(Notice(""))
            self._found.addWidget(self.notices[-1])
        for i, notice in enumerate(self.notices):
            notice.setVisible(i < len(findings))
        for notice, found in zip(self.notices, findings, strict=False):
            notice.say(found.headline, found.why, found.tone, _offers(self.tab, found, self.ask_for))
        warnings = prepared.warnings if prepared else []
        self._notes_title.setVisible(bool(warnings))
        error = self.workspace.error
        self.notes.setText(
            "\n\n".join(map(str, warnings)) if prepared else str(error or self.tab.placeholder)
        )
