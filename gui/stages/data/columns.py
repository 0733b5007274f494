"""Asks what to predict, and from which columns. Every decision about a column is in sight here."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QFrame, QMenu

from core.analysis.warnings import misused_columns
from core.data import editing
from core.data.display import shown, shown_amount
from core.data.messages import kind_name
from core.data.rows import level_counts
from core.data.summary import Summary
from core.formatting import number
from core.model.defaults import default_features, target_is_settled, why_no_feature
from core.model.features import MAX_LEVELS, chosen_baseline
from core.model.settings import SETTINGS
from core.table import Column, Kind, label_key
from core.words import join_sentences, quote, tr, trn
from gui.panels.controls import (
    TargetControl,
    choose_features,
    plain_control,
    toggle_feature,
    use_all_features,
)
from gui.panels.table_edits import ask_for_name, edit_rows, try_edit
from gui.panels.view import View
from gui.stages.data.column_list import ColumnList, column_role
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.controls import button, relabel
from gui.widgets.layout import column, row
from gui.widgets.menus import add_ticked, popup_menu
from gui.widgets.text import Caption, Text, set_role, shortened, without_shortcut
from gui.widgets.text_fields import search_field

KINDS: tuple[Kind, ...] = ("number", "category", "date")


def _figures(own: Column, summary: Summary) -> list[str]:
    figures = []
    if own.levels:
        labels = [quote(shortened(label, 20)) for label in own.levels[:4]]
        figures.append(tr("Labels: {labels}.", labels=[*labels, "…"] if len(own.levels) > 4 else labels))
    elif summary.low is not None and summary.high is not None:
        figures.append(
            tr("From {low} to {high}.", low=shown(own, summary.low), high=shown(own, summary.high))
        )
    if own.kind == "number" and summary.mean is not None and summary.sd is not None:
        figures.append(
            tr("Mean {mean}, SD {sd}.", mean=shown(own, summary.mean), sd=shown_amount(own, summary.sd))
        )
    if summary.correlation is not None:
        figures.append(
            tr("Correlation with the target: {value}.", value=number(round(summary.correlation, 2)))
        )
    return figures


class ColumnsView(View):
    def __init__(self, tab: TabModel) -> None:
        workspace = tab.workspace
        super().__init__(tab, workspace.settings_changed, workspace.table_changed)
        self._order: list[str] = []
        self._ordered_for: object = None
        self._origin = workspace.origin
        self.extent = Caption(role="muted", elides=True)
        tip = tr("See and change how the file was read.")
        self.reading = button(tr("how it was read"), tip, partial(self.command_asked.emit, "reading"), "link")
        tip = tr("What the columns mean, and where the data comes from.")
        self.about = button(tr("about this data"), tip, partial(self.command_asked.emit, "about"), "link")
        self.question = Text(role="strong", name="targetQuestion")
        self.target, self.log = TargetControl(tab, on_one_line=True), plain_control(tab, "log_target")
        self._asking = QFrame()
        self._asking.setLayout(column(self.question, self.target, self.log, spacing=4))
        self.search = search_field(tr("Find a column"), self.refresh)
        self.all_features = button(
            "",
            tr("Select all the columns that can be features, or unselect them all."),
            self._use_all,
            "tool",
        )
        tip = tr("Calculate a new column from the others, with a formula.")
        self.new_column = button(tr("New column…"), tip, partial(self.ask_for, "formula", ""), "tool")
        self.list, self.about_column = ColumnList(workspace), Text(role="muted", name="columnText")
        self.add_tools(self.reading, self.about)
        finding = row((self.search, 1), self.all_features, self.new_column)
        self.add(self.extent, self._asking, finding, (self.list, 1), self.about_column)
        self.list.toggled.connect(self._toggle)
        self.list.picked.connect(self._pick)
        self.list.menu_asked.connect(lambda name, place: self.menu_for(name).popup(place))
        self.list.summaries.arrived.connect(self._describe)

    def refresh(self) -> None:
        workspace, table = self.workspace, self.workspace.table
        if self._origin is not workspace.origin:
            self._origin = workspace.origin
            self.search.clear()
        rows = trn("{count} row", "{count} rows", table.rows)
        columns = trn("{count} column", "{count} columns", len(table.columns))
        self.extent.setText(f"{shortened(table.name, 60)} · {rows} · {columns}")
        self.extent.setVisible(not self.is_brief)
        self.about.setVisible(bool(table.about))
        self.reading.setVisible(not table.about and table.reading.used.header_row is not None)
        is_guess = not (
            workspace.state().is_customised or workspace.origin.is_built_in or target_is_settled(table)
        )
        guess = tr(
            "What do you want to predict? The app guessed “{name}”.",
            name=shortened(workspace.spec.target or ""),
        )
        self.question.show_text(guess if is_guess else "")
        set_role(self._asking, "warning" if is_guess else "")
        if box := self._asking.layout():
            box.setContentsMargins(*((8, 5, 8, 6) if is_guess else (0, 0, 0, 0)))
        self.log.setVisible(workspace.mode == "linear")
        relabel(self.all_features, tr("Use none") if self._has_all() else tr("Use all"))
        wanted = label_key(self.search.text())
        self.list.show_columns([c for c in self._in_order() if not wanted or wanted in label_key(c.name)])
        self._describe()

    def _in_order(self) -> list[Column]:
        """Puts the columns in use first, but moves no line away from the mouse that has just ticked it."""
        table, spec = self.workspace.table, self.workspace.spec
        used = set(spec.features or ())

        def rank(own: Column) -> tuple[bool, ...]:
            role, _ = column_role(self.workspace, own)
            return own.name != spec.target, own.name not in used, role != "feature"

        if self._ordered_for != (key := (table.names, spec.target, self.workspace.origin)):
            self._ordered_for = key
            self._order = [own.name for own in sorted(table.columns, key=rank)]
        return [table.column(name) for name in self._order]

    def _describe(self) -> None:
        workspace, table = self.workspace, self.workspace.table
        target = workspace.spec.target or ""
        if (own := self.list.current or table.find(target)) is None:
            return
        summary = self.list.summaries.of(own)
        reason = why_no_feature(table, own, target) if own.name != target and table.find(target) else None
        misuses = misused_columns(table, table.column(target), [own]) if table.find(target) else ()
        findings = [*(each for each in misuses if each.values["name"] == own.name), *own.findings]
        figures = _figures(own, summary) if summary else []
        words = [str(reason)] if reason else [*figures, *map(str, findings[:1])]
        self.about_column.set_parts(
            [(shortened(own.name), "strong"), (f" · {shortened(join_sentences(words), 260)}", "")]
        )
        self.about_column.setMinimumHeight(0 if self.is_brief else theme.pixels(34))

    def _pick(self, name: str) -> None:
        self._describe()
        if name != self.workspace.spec.target:
            self.workspace.choose("explore.column", name)

    def _has_all(self) -> bool:
        table, spec = self.workspace.table, self.workspace.spec
        usual = default_features(table, spec.target) if spec.target and table.find(spec.target) else ()
        return bool(spec.features) and set(usual) <= set(spec.features or ())

    def _use_all(self) -> None:
        if self._has_all():
            choose_features(self.workspace, set())
        else:
            use_all_features(self.workspace)

    def _toggle(self, name: str) -> None:
        if name == self.workspace.spec.target:
            self.target.target.showPopup()
        else:
            toggle_feature(self.workspace, name)

    def _toggle_form(self, name: str, setting: str) -> None:
        """Turns a feature's log or curve on or off, and makes sure that it is a feature."""
        spec, names = self.workspace.spec, self.workspace.table.names
        chosen = {"features": {*(spec.features or ()), name}, setting: set(getattr(spec, setting)) ^ {name}}
        self.workspace.change_spec(
            **{id: tuple(filter(own.__contains__, names)) for id, own in chosen.items()}
        )

    def menu_for(self, name: str) -> QMenu:
        workspace, spec, menu = self.workspace, self.workspace.spec, popup_menu(self)
        own, index = workspace.table.column(name), workspace.table.names.index(name)
        is_target = name == spec.target
        add = partial(add_ticked, menu)
        if own.formula:
            menu.addAction(tr("Change the formula…"), partial(self.ask_for, "formula", name))
        for kind in () if own.formula else KINDS:
            change = partial(editing.change_kind, index=index, kind=kind)
            add(kind_name(kind), partial(edit_rows, workspace, change), own.kind == kind)
        menu.addSeparator()
        add(tr("Predict this column"), partial(workspace.choose_target, name), is_target)
        if not is_target:
            is_used = name in (spec.features or ())
            add(tr("Use it as a feature"), partial(toggle_feature, workspace, name), is_used)
        if own.kind == "number" and is_target and workspace.mode == "linear":
            toggle = partial(workspace.change_spec, log_target=not spec.log_target)
            add(tr(SETTINGS["log_target"].label), toggle, spec.log_target)
        if own.kind == "number" and not is_target:
            add(
                tr("Use its log"), partial(self._toggle_form, name, "log_features"), name in spec.log_features
            )
        if own.kind != "category" and not is_target:
            add(tr("Fit a curve to it"), partial(self._toggle_form, name, "curves"), name in spec.curves)
        if own.levels and not is_target:
            self._offer_baselines(menu, own)
        menu.addSeparator()
        menu.addAction(tr("Rename this column…"), partial(ask_for_name, self, workspace, index))
        delete = partial(editing.delete_column, index=index)
        menu.addAction(tr("Delete this column"), partial(try_edit, workspace, delete))
        return menu

    def _offer_baselines(self, menu: QMenu, own: Column) -> None:
        labels, chosen = QMenu(tr("Baseline label"), menu), chosen_baseline(own, self.workspace.spec)
        menu.addMenu(labels)
        commonest = sorted(np.argsort(-level_counts(own), kind="stable")[:MAX_LEVELS].tolist())
        for place in (None, *commonest):
            label = None if place is None else own.levels[place]
            text = tr("automatic") if label is None else without_shortcut(shortened(label))
            add_ticked(labels, text, partial(self._choose_baseline, own.name, label), place == chosen)

    def _choose_baseline(self, name: str, label: str | None) -> None:
        others = [text for text in self.workspace.spec.baselines if not text.startswith(f"{name}=")]
        self.workspace.change_spec(baselines=(*others, *([] if label is None else [f"{name}={label}"])))
