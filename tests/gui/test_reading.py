from gui.panels.reading import ReadingDialog


def test_each_encoding_shows_the_names_as_it_would_read_them(user):
    content = "Εμβαδόν;Τιμή\n1;2\n2;5\n3;7\n".encode("cp1253")
    user.open(content)
    user.click(user.view("columns").reading)
    dialog = user.window.findChild(ReadingDialog)
    encoding = dialog.choices["encoding"]
    assert encoding.currentText() == "Greek: Εμβαδόν, Τιμή"
    names = content.decode("cp1251").splitlines()[0].split(";")
    user.choose(encoding, f"Cyrillic: {', '.join(names)}")
    user.wait_until(lambda: dialog.preview.cells.table.names == tuple(names))
    assert encoding.findText("Greek: Εμβαδόν, Τιμή") >= 0
