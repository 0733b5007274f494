"""A tab finds its cards by their ids, and shows those of one stage above the bar that trains."""

from collections.abc import Collection, Sequence
from functools import partial
from importlib import import_module

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from core.words import tr
from gui.panels.bar import Bar
from gui.panels.data_grid import DataGrid
from gui.panels.predict import PredictView
from gui.panels.view import View
from gui.shell.sizing import Board, Room
from gui.stages.stage import (
    CONTROLS_WIDTH,
    NOTHING,
    Across,
    Down,
    Node,
    Slot,
    Stage,
    StageId,
    ViewKind,
    slots,
)
from gui.stages.train import TRAIN
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.layout import GAP, column, holding, set_tab_order

# In a lesson these go in a narrow column beside the plots.
SIDE_CARDS = ("training", "settings", "model", "predict")
# The first click is likely to need these. Only the code of Train is imported before the window shows.
LIKELY_MODULES = (
    "core.analysis.coach.review",
    "gui.stages.check",
    "gui.stages.data",
    "gui.teaching.classroom",
)
PAUSE_MS = 250


def import_ahead(owner: QObject) -> None:
    """Imports the likely modules one at a time, while the user takes in the new window."""
    for turn, module in enumerate(LIKELY_MODULES, 1):
        QTimer.singleShot(turn * PAUSE_MS, owner, partial(import_module, module))


def stage(id: StageId) -> Stage:
    if id == "data":
        from gui.stages.data import DATA

        return DATA
    if id == "check":
        from gui.stages.check import CHECK

        return CHECK
    return TRAIN


def stage_of(view: str) -> StageId | None:
    order: tuple[StageId, ...] = ("train", "check", "data")
    return next((id for id in order if view in stage(id).views), None)


def kind_of(view: str) -> ViewKind | None:
    home = stage_of(view)
    return stage(home).views[view] if home else None


def _layout_of_only(views: Sequence[str]) -> Node:
    """Returns the layout that has these cards and no others."""
    large = [(Slot(id), 0.44 if id == "table" else 1.0) for id in views if id not in SIDE_CARDS]
    side = Down(*((Slot(id), "fit") for id in views if id in SIDE_CARDS))
    return Across((Across(*large), 1), (side, CONTROLS_WIDTH))


class ModeTab(QWidget):
    shown_changed = Signal()
    view_built = Signal(object)
    table_needed = Signal()  # there is a new one to type in

    def __init__(self, model: TabModel) -> None:
        super().__init__()
        self.setObjectName(f"{model.workspace.mode}Tab")
        self.model, self.workspace, self.playback = model, model.workspace, model.playback
        self.shown_views: tuple[str, ...] = ()
        self.enlarged: str | None = None
        self._room: Room = "full"
        self._is_brief = self._hides_answers = False
        self._wants_table = True
        self._only: tuple[Node, Collection[str], bool] | None = None
        self._arranged: object = None
        self._views: dict[str, View] = {}
        self.board, self.bar = Board(), Bar(model)
        self._box = box = column((self.board, 1), self.bar, spacing=GAP)
        # A layout here would pass each label's change on to the tabs, which would repaint everything.
        self._content = holding(box)
        self._content.setParent(self)
        self.bar.view_asked.connect(self.show_view)
        self.playback.changed.connect(self._watch_training)
        self.workspace.looks_changed.connect(self._follow_looks)
        self._origin = self.workspace.origin

    @property
    def stage(self) -> StageId:
        return self.workspace.looks.stage

    @property
    def _asked(self) -> tuple[str, ...]:
        """Gives the cards that have been asked for, the latest first."""
        return tuple(self.workspace.looks.choices.get("views", "").split())

    @property
    def has_blank_table(self) -> bool:
        table = self.workspace.table
        return self.workspace.origin.is_built_in and not any(column.filled for column in table.columns)

    def build_train(self) -> None:
        """Builds Train's cards. That is quicker before styling, and lets scripts find them in either tab."""
        for slot in slots(stage("train").layout):
            self.view(slot.ids[0])

    def has_view(self, id: str) -> bool:
        return (kind := kind_of(id)) is not None and self.workspace.mode in kind.modes

    def view_title(self, id: str) -> str:
        kind = kind_of(id)
        return tr(kind.title) if kind else ""

    def view(self, id: str) -> View:
        if id not in self._views:
            kind = kind_of(id)
            assert kind is not None, id
            self._views[id] = view = kind.make(self.model)
            view.id, view.hides_answers = id, self._hides_answers
            view.setParent(self.board)
            view.hide()
            view.view_asked.connect(self.show_view)
            view.sibling_chosen.connect(self._swap_in)
            view.close_asked.connect(partial(self.close_view, id))
            view.enlarge_pressed.connect(lambda: self.enlarge(None if self.enlarged else id))
            view.option_changed.connect(lambda: self.workspace.choose(f"{id}.option", view.option))
            if f"{id}.option" in self.workspace.looks.choices:
                self._restore_option(view)
            self.view_built.emit(view)
        return self._views[id]

    def show_stage(self, id: StageId) -> None:
        self._look(id, self._asked, None)

    def show_view(self, id: str, option: str | None = None) -> None:
        """Shows a card in its place on its stage. A card that has no place there fills the stage."""
        if not self.has_view(id):
            return
        if option is not None:
            self.view(id).set_option(option)
        home = self.stage if self._has_place(id, self.stage) else stage_of(id) or self.stage
        if self._has_place(id, home):
            self._look(home, (id, *self._asked), None)
        else:
            self.enlarge(id)
        if self.view(id).focusProxy():
            self._views[id].setFocus()

    def close_view(self, id: str) -> None:
        self._look(self.stage, [other for other in self._asked if other != id], None)

    def enlarge(self, id: str | None) -> None:
        self.enlarged = id
        self._arrange()

    def toggle_enlarged(self) -> None:
        self.enlarge(None if self.enlarged else self.active_view.id)

    def show_only(self, views: Sequence[str], bar: Collection[str], quiet: bool) -> None:
        self._only = _layout_of_only([id for id in views if self.has_view(id)] or ["fit"]), bar, quiet
        self.enlarge(None)

    def show_everything(self) -> None:
        self._only = None
        self.enlarge(None)

    def hide_answers(self, hidden: bool) -> None:
        """Hides or shows the best fit and the lowest cost, which would give away the answer to a guess."""
        self._hides_answers = hidden
        for view in self._views.values():
            if view.hides_answers != hidden:
                view.hides_answers = hidden
                view.refresh_if_seen()

    def set_room(self, room: Room, is_brief: bool, wants_table: bool) -> None:
        self._room, self._is_brief, self._wants_table = room, is_brief, wants_table
        self._arrange()

    def set_top_margin(self, has_margin: bool) -> None:
        self._box.setContentsMargins(GAP, GAP if has_margin else 2, GAP, GAP)

    @property
    def grid(self) -> DataGrid:
        """Gives the grid that is on show, after showing one if necessary."""
        if not {"table", "grid"} & set(self.shown_views):
            self.show_view("grid" if self.stage == "data" else "table")
        grid = self.view("grid" if "grid" in self.shown_views else "table").findChild(DataGrid)
        assert grid is not None
        return grid

    @property
    def active_view(self) -> View:
        """Gives the card that has the focus, or else the largest."""
        shown, focused = [self._views[id] for id in self.shown_views], self.window().focusWidget()
        return max(shown, key=lambda view: (view.isAncestorOf(focused), view.width() * view.height()))

    def focus_prediction(self) -> None:
        if "predict" not in self.shown_views:
            self.show_view("predict")
        view = self.view("predict")
        assert isinstance(view, PredictView)
        view.focus_first()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._content.resize(self.size())

    def showEvent(self, event: QShowEvent) -> None:
        self._arrange()

    def _watch_training(self) -> None:
        if self.playback.is_playing and self.stage == "data":
            self.show_stage("train")
        if self.playback.is_playing and "advice" in self.shown_views:
            self.close_view("advice")

    def _swap_in(self, id: str) -> None:
        self._look(self.stage, (id, *self._asked), id if self.enlarged else None)
        self._views[id].heading.setFocus(Qt.FocusReason.OtherFocusReason)

    def _look(self, stage: StageId, asked: Sequence[str], enlarged: str | None) -> None:
        self.enlarged = enlarged
        choices = {**self.workspace.looks.choices, "views": " ".join(dict.fromkeys(asked))}
        self.workspace.look(stage=stage, choices=choices)
        self._arrange()

    def _follow_looks(self) -> None:
        if self.workspace.origin is not self._origin:
            self._origin, self.enlarged = self.workspace.origin, None
            for view in self._views.values():
                self._restore_option(view)
            if self.workspace.is_in_front and self.has_blank_table:
                self.table_needed.emit()
        self._arrange()

    def _restore_option(self, view: View) -> None:
        if (option := self.workspace.looks.choices.get(f"{view.id}.option", "")) != view.option:
            view.set_option(option)

    def _layout(self, id: StageId) -> Node:
        if self._only:
            return self._only[0]
        own, room = stage(id), self._room
        if id == "train" and room == "full" and not self._wants_table:
            room = "narrow"
        elif id == "train" and room != "compact" and theme.presenting and self._wants_table:
            room = "full"
        special = {"presented": own.presented, "narrow": own.narrow, "compact": own.compact}
        return special.get(room) or own.layout

    def _has_place(self, view: str, id: StageId) -> bool:
        return any(view in slot.ids for slot in slots(self._layout(id)))

    def _card_for(self, slot: Slot) -> str:
        ids = [id for id in slot.ids if id == NOTHING or self.has_view(id)]
        return next((id for id in (self.enlarged, *self._asked, *ids) if id in ids), NOTHING)

    def _arrange(self) -> None:
        node = self._layout(self.stage)
        wanted = node, self._asked, self.enlarged, self._is_brief
        if wanted == self._arranged or not (self.workspace.is_in_front or self.isVisible()):
            return
        self._arranged = wanted
        self.workspace.worker.make_way()
        if self.enlarged:
            node = next((slot for slot in slots(node) if self.enlarged in slot.ids), Slot(self.enlarged))
        cards = {slot: self.view(id) for slot in slots(node) if (id := self._card_for(slot))}
        self.shown_views = tuple(view.id for view in cards.values())
        for slot, view in cards.items():
            self._configure(view, slot)
        self.bar.show_parts(self._only[1] if self._only else Bar.PARTS[self.stage])
        self.board.show_cards(node, cards)
        set_tab_order((*cards.values(), self.bar))
        self.shown_changed.emit()

    def _configure(self, view: View, slot: Slot) -> None:
        kind, is_quiet = kind_of(view.id), bool(self._only and self._only[2])
        siblings = [id for id in slot.ids if id and id not in slot.guests and self.has_view(id)]
        is_enlarged = view.id == self.enlarged
        was = view.is_quiet, view.is_enlarged, view.is_brief
        view.is_quiet, view.is_brief, view.neighbours = is_quiet, self._is_brief, self.shown_views
        view.offer_tools(not is_quiet)
        view.enlarge_button.setVisible(is_enlarged or (bool(kind and kind.can_enlarge) and not is_quiet))
        view.show_enlarged(is_enlarged)
        titles = {id: self.view_title(id) for id in (siblings if view.id in siblings else [view.id])}
        view.set_siblings(titles, slot.as_list)
        if was != (is_quiet, is_enlarged, view.is_brief) or view.depends_on_neighbours:
            view.refresh_if_seen()
