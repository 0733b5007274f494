"""This card adds terms beyond the features themselves: one product, one power, or a whole polynomial."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from core.model.terms import term_text
from core.table import Column
from core.words import tr, trn
from gui.panels.controls import plain_control
from gui.panels.view import View
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.controls import Choice, button, described
from gui.widgets.layout import Scroll, column, holding, row
from gui.widgets.text import Caption, Text, shortened
from gui.widgets.text_table import TextTable

MAX_POWER = 6
HEIGHT_FOR_THE_LIST = 380


class TermsView(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tab.workspace.settings_changed)
        self.first = Choice(tr("First column"), tr("The column to multiply."), lambda _: self.refresh())
        tip = tr("Choose a column to multiply the first column by. Or choose a power, such as its square.")
        self.second = Choice(tr("Second column, or a power"), tip, lambda _: self.refresh())
        self.add_term = button(tr("Add"), tr("Add just this term to the model."), self._add, "primary")
        self.meaning = Text(role="muted")
        self._lines: list[QWidget] = []
        self._chosen = column(spacing=2)
        self._shown: tuple[str, ...] = ()
        content = column(
            Caption(tr("Add one term"), "strong"),
            row((self.first, 1), (self.second, 1), self.add_term),
            self.meaning,
            self._chosen,
            Caption(tr("Or add every power and product"), "strong"),
            plain_control(tab, "degree"),
            spacing=9,
        )
        self.terms = TextTable(tr("Terms"), tr("Each of these terms has its own coefficient."))
        self.terms.horizontalHeader().setStretchLastSection(True)
        self.add(Scroll(content), (self.terms, 1000), None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.terms.setVisible(self.height() >= theme.pixels(HEIGHT_FOR_THE_LIST))

    def _factors(self) -> list[str]:
        first, second = self.first.value, self.second.value
        if first is None or second is None:
            return []
        return [first] * second if isinstance(second, int) else [first, second]

    def _add(self) -> None:
        """Adds the term. Its factors become features too, since a product is read beside them."""
        spec, factors = self.workspace.spec, self._factors()
        used = {*(spec.features or ()), *factors}
        features = tuple(name for name in self.workspace.table.names if name in used)
        self.workspace.change_spec(features=features, terms=(*spec.terms, term_text(factors)))

    def _remove(self, term: str) -> None:
        self.workspace.change_spec(terms=tuple(other for other in self.workspace.spec.terms if other != term))

    def refresh(self) -> None:
        table, spec, prepared = self.workspace.table, self.workspace.spec, self.workspace.prepared
        used = set(spec.features or ())
        columns = [c for c in table.columns if c.name != spec.target and (c.is_feature or c.name in used)]
        columns.sort(key=lambda own: own.name not in used)
        self.first.offer_again((own.name, own.name) for own in columns)
        first = table.find(self.first.value or "")
        powers = range(2, MAX_POWER + 1) if first and not first.levels else ()
        self.second.offer_again(
            [
                *((power, tr("to the power {power}", power=power)) for power in powers),
                *((own.name, f"× {own.name}") for own in columns if own is not first),
            ]
        )
        factors = self._factors()
        self.add_term.setEnabled(bool(factors) and term_text(factors) not in spec.terms)
        self.meaning.setText(_meaning([table.column(name) for name in factors]))
        self._show_chosen(spec.terms)
        recipe = prepared.problem.recipe if prepared else None
        lines = [[recipe.shown(term)] for term in recipe.terms] if recipe else []
        self.terms.fill([trn("The model has {count} term", "The model has {count} terms", len(lines))], lines)

    def _show_chosen(self, terms: tuple[str, ...]) -> None:
        if terms == self._shown:
            return
        for line in self._lines:
            line.hide()
            line.deleteLater()
        self._shown, self._lines = terms, []
        for term in terms:
            remove = button(tr("Remove"), "", partial(self._remove, term), "link")
            described(remove, tr("Remove"), tr("Remove “{name}”.", name=term))
            self._lines.append(holding(row((Caption(term.replace("*", " × "), elides=True), 1), remove)))
            self._chosen.addWidget(self._lines[-1])


def _meaning(factors: list[Column]) -> str:
    if not factors:
        return tr("There is no column to make a term from.")
    one, other = sorted(factors[:2], key=lambda own: bool(own.levels))
    names = {"one": shortened(one.name), "other": shortened(other.name)}
    if one is other:
        return tr("A power of “{one}” lets the line curve.", one=names["one"])
    if other.levels and not one.levels:
        return tr("Each label of “{other}” gets its own slope for “{one}”.", **names)
    return tr("The effect of “{one}” can then depend on “{other}”.", **names)
