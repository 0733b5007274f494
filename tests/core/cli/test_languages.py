import re
from pathlib import Path

import pytest

from core.language import ENGLISH, languages

pytestmark = pytest.mark.parametrize("code", sorted({*languages()} - {ENGLISH}))
WORDS = ("warnings", "diagnosis", "seconds")


def test_only_the_sentences_of_json_change(lab, code):
    command = "fit homes.csv --above 200.5 --features size,town,day --missing fill --folds 3 --json"
    english, other = lab(command).json, lab(f"{command} --language {code}").json
    assert other["diagnosis"]["kind"] == english["diagnosis"]["kind"]
    assert other["diagnosis"]["why"] != english["diagnosis"]["why"]
    assert other | dict.fromkeys(WORDS) == english | dict.fromkeys(WORDS)
    assert lab(f"--language={code} predict two.csv 1.200 --json").json["prediction"] == pytest.approx(340)


def test_a_project_holds_no_language(lab, code):
    Path("t.csv").write_text("A title\nid,x,y\n1,1,2\n2,,3\n3,2,5\n4,3,5\n5,oops,4\n6,5,9\n")
    lab(f"fit t.csv --save p.dlab --language {code}")
    for option in ("", f"--language {code}"):
        assert (
            lab(f"fit p.dlab --json {option}").json["warnings"]
            == lab(f"fit t.csv --json {option}").json["warnings"]
        )


def test_help_errors_and_the_report_are_translated_and_csv_is_not(lab, code):
    assert "the learning rate" not in lab(f"fit --help --language {code}").out
    assert "no file" not in lab(f"fit none.csv --language {code}").err
    lab("fit homes.csv --features size,town --save p.dlab")
    lab("export p.dlab --history english.csv")
    lab(f"export p.dlab --history other.csv --report r.html --language {code}")
    assert Path("other.csv").read_bytes() == Path("english.csv").read_bytes()
    text = re.sub(r"(?s)<style.*?</style>|<.*?>", " ", Path("r.html").read_text(encoding="utf-8"))
    assert not re.search(r"\b(the|rows|and|cost)\b", text)
