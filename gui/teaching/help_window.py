"""Shows the help, in a window that can stay open beside the app."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QKeySequence, QShortcut, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QTextBrowser, QWidget

from core.lessons.help_pages import load_pages, search
from core.words import tr, trn
from gui.theme import theme
from gui.widgets.controls import button, described
from gui.widgets.layout import column, row
from gui.widgets.text import Caption

_NO_HTML = QTextDocument.MarkdownFeature.MarkdownDialectGitHub | QTextDocument.MarkdownFeature.MarkdownNoHTML


class HelpWindow(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("helpWindow")
        self.setWindowTitle(tr("Descent Lab help"))
        self._pages = load_pages()
        self.query = described(
            QLineEdit(), tr("Search the help"), tr("Type words to find in every page (Ctrl+F).")
        )
        self.query.setPlaceholderText(tr("Search"))
        self.contents = described(QListWidget(), tr("Pages"), tr("Choose a page to read."))
        self.contents.addItems([page.title for page in self._pages])
        self.contents.setSpacing(2)
        self.contents.setWordWrap(True)
        self.reader = described(
            QTextBrowser(openLinks=False), tr("Help text"), tr("The page, or what was found.")
        )
        self.reader.setToolTip("")
        self.found = Caption(role="muted")
        box = column(
            row(column(self.query, self.contents), (self.reader, 1), spacing=10),
            row(self.found, None, button(tr("Close"), tr("Close the help (Esc)."), self.hide)),
        )
        box.setContentsMargins(12, 12, 12, 12)
        self.setLayout(box)
        self.resize(QSize(theme.pixels(780), theme.pixels(560)).boundedTo(parent.size()))
        QShortcut(QKeySequence.StandardKey.Find, self, self.query.setFocus)
        self.query.textChanged.connect(self._refresh)
        self.contents.currentRowChanged.connect(self._turn_page)
        self.contents.itemClicked.connect(self._turn_page)
        theme.changed.connect(self._refresh)

    def show_page(self, name: str) -> None:
        self.contents.setCurrentRow([page.name for page in self._pages].index(name))
        self._turn_page()
        self.show()
        self.activateWindow()
        self.query.setFocus()

    def _turn_page(self) -> None:
        self.query.clear()
        self._refresh()

    def _refresh(self) -> None:
        for side in (self.query, self.contents):
            side.setFixedWidth(theme.pixels(200))
        markdown, note = self._pages[self.contents.currentRow()].markdown, ""
        if self.query.text().strip():
            sections = search(self._pages, self.query.text())
            markdown = "\n".join(sections) or tr(
                "Nothing has all of those words. Try fewer, or shorter ones."
            )
            note = trn("{count} section found", "{count} sections found", len(sections))
        self.found.setText(note)
        document = self.reader.document()
        document.setDefaultFont(theme.font(14))
        document.setMarkdown(markdown, _NO_HTML)
        _give_room(document)
        self.reader.moveCursor(QTextCursor.MoveOperation.Start)


def _give_room(document: QTextDocument) -> None:
    """Adds space round headings and cells. Qt sets Markdown tight, and takes no style sheet for it."""
    document.setDocumentMargin(theme.pixels(12))
    block = document.begin()
    while block.isValid():
        look = block.blockFormat()
        if look.headingLevel():
            look.setTopMargin(theme.pixels(16))
            look.setBottomMargin(theme.pixels(4))
            QTextCursor(block).setBlockFormat(look)
        block = block.next()
    for table in document.rootFrame().childFrames():
        if isinstance(table, QTextTable):
            grid = table.format()
            grid.setCellPadding(theme.pixels(4))
            table.setFormat(grid)
