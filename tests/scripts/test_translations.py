from pathlib import Path

import pytest
from babel.messages.catalog import Catalog

ROWS = "One row.", "{count} rows."


@pytest.fixture
def translation(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts")
    import translation.bypasses
    import translation.catalogues

    return translation


@pytest.mark.parametrize(
    ("line", "is_found"),
    [
        ('label.setText("Open a table")', True),
        ('button("Train")', True),
        ('say(f"{count} rows")', True),
        ('tr(f"Saved {name}.")', True),
        ('tr("Saved {name}.", name="no name")', True),
        ('tr("Saved {name}.", name=name)', False),
        ('look_for("points possible")  # not shown', False),
        ('options["test_size"]', False),
    ],
)
def test_text_that_bypasses_the_catalogue(translation, tmp_path, line, is_found):
    (path := tmp_path / "source.py").write_text(f'def show():\n    """Some words."""\n    {line}\n')
    assert bool(list(translation.bypasses.bypasses(path))) == is_found


def test_a_sentence_translated_at_import_is_found(translation, tmp_path):
    (path := tmp_path / "source.py").write_text('TITLE = tr("Train")\n')
    assert [line for line, _ in translation.bypasses.bypasses(path)] == [1]


@pytest.mark.parametrize(
    ("code", "forms", "fault"),
    [
        ("de", ["Eine Zeile.", "{count} Zeilen."], None),
        ("de", ["Eine Zeile.", ""], "not translated"),
        ("de", ["Eine Zeile.", "{Zahl} Zeilen."], "placeholders"),
        ("ru", ["Одна строка.", "{count} строки.", "{count} строк."], "placeholders"),
    ],
)
def test_the_faults_of_a_catalogue(translation, tmp_path, code, forms, fault):
    catalogues, template, path = translation.catalogues, Catalog(), tmp_path / f"{code}.po"
    template.add(ROWS)
    catalogue = catalogues.updated(template, Catalog(code))
    catalogue.get(ROWS).string = forms
    catalogues.write(catalogue, path)
    assert [fault in found for found in catalogues.faults(template, path)] == [True] * bool(fault)
    path.write_text(path.read_text(encoding="utf-8").replace(forms[0], "…"), encoding="utf-8")
    assert fault == "not translated" or "compiled" in next(catalogues.faults(template, path))
