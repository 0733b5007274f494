"""Shows the help, in a window that can stay open beside the app."""

from PySide6.QtGui import QKeySequence, QShortcut, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QLineEdit, QListWidget, QTextBrowser, QWidget

from core.lessons.help_pages import load_pages, search
from core.words import tr, trn
from gui.theme import theme
from gui.widgets.controls import described
from gui.widgets.dialog import Dialog
from gui.widgets.layout import column, row
from gui.widgets.text import Caption

_NO_HTML = QTextDocument.MarkdownFeature.MarkdownDialectGitHub | QTextDocument.MarkdownFeature.MarkdownNoHTML


class HelpWindow(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, tr("Descent Lab help"))
        self.setObjectName("helpWindow")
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
            QTextBrowser(openLinks=False),
            tr("Help text"),
            tr("This shows a help page or the search results."),
        )
        self.reader.setToolTip("")
        self.found = Caption(role="muted")
        self.lay_out(
            row(column(self.query, self.contents), (self.reader, 1), spacing=10),
            row(self.found, None, self.close_button()),
        )
        self.take_size(780, 560)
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
                "No section of the help contains all of those words. Try fewer words, or shorter words."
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
