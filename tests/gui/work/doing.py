"""Made-up tables, and what these tests do with them."""

import shutil
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox

from core.files.format.version_1 import from_version_1
from gui.teaching.menus import Teaching

Button = QMessageBox.StandardButton
HOMES = "size,price\n1,310\n2,490\n3,720\n4,880\n"
LOANS = "default,student,balance,income\n" + "".join(
    f"{'Yes' if (row * 7) % 10 + row // 8 > 8 else 'No'},{'No' if row % 3 else 'Yes'},"
    f"{300 + 41.5 * row},{20_000 + (row * 7919) % 31_000}\n"
    for row in range(40)
)
EXAMS = "hours,passed\n" + "".join(
    f"{row / 2},{'yes' if row + row % 3 * 4 > 12 else 'no'}\n" for row in range(20)
)
ANSWERS = replace(
    from_version_1([("Rates", "1", "What happens?", "It crawls", "It did.", True)]), student="Kim"
)


def edit(user, text="999", row=0, column=1):
    model = user.find("dataTable").model()
    model.setData(model.index(row, column), text)
    user.settle()


def begin_typing(user, text):
    """Leaves the first cell's editor open."""
    grid = user.find("dataTable")
    grid.setFocus()
    grid.setCurrentIndex(grid.model().index(0, 0))
    user.qtbot.keyClick(grid, Qt.Key.Key_F2)
    user.window.focusWidget().selectAll()
    user.qtbot.keyClicks(user.window.focusWidget(), text)


def paste(user, text):
    QGuiApplication.clipboard().setText(text)
    user.command("Paste as a new table")


def change(user, **fields):
    user.workspace.change_spec(**fields)
    user.settle()


def keep(user, **method):
    user.workspace.change_method(**method)
    user.settle()
    user.train()
    user.command("Keep this run")


def answer(user, button):
    """A standard button, or the start of another's text."""
    box = user.question
    if isinstance(button, str):
        next(each for each in box.buttons() if each.text().startswith(button)).click()
    else:
        box.button(button).click()
    user.settle()


def take_offer(user, text):
    notice = user.window.banner.notice
    user.click(next(button for button in notice.buttons if button.text().startswith(text)))
    user.settle()


def closing_asks(user):
    user.command("Quit")
    if asks := user.question is not None:
        answer(user, Button.Cancel)
    assert user.window.isVisible() == asks
    return asks


def save(user, name="work.dlab"):
    user.command("Save the project as", saves=user.folder / name)
    return user.folder / name


def editor_of(user):
    return user.window.findChild(Teaching).editor


def write_step(user, words):
    """Adds a whole step to the lesson that is being written."""
    user.command("Add this as a step")
    form = editor_of(user).form
    user.qtbot.keyClicks(form.title, "Look")
    for field in (form.say, form.explain):
        field.box.setPlainText(words)


def save_lesson(user, name):
    user.answer_dialogs(saves=user.folder / name)
    user.click(editor_of(user).save)
    user.settle()
    return user.folder / name


def edit_lesson_file(user, path):
    user.command("Write a lesson")
    user.answer_dialogs(opens=path)
    next(each for each in editor_of(user).outline.origins.actions() if "file" in each.text()).trigger()
    user.settle()


def crash(user):
    """Ends the window, and leaves behind what a killed process would: its copy, with nobody's lock on it."""
    user.window.recovery.copy_now()
    user.settle()
    copies, left = user.folder / "recovery", user.folder / "left"
    for folder in copies.glob("*/"):
        shutil.copytree(folder, left / folder.name)
    user.leave()
    if left.exists():
        shutil.copytree(left, copies, dirs_exist_ok=True)
        shutil.rmtree(left)


def show(user, mode):
    user.window.mode_tabs.setCurrentWidget(user.window.tabs[mode])
    user.settle()
