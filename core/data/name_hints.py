"""What a column's name says about its values."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from core.table import label_key

# An "id" or a "code" always names things. A "counter" or a "numbered" column does if it counts the rows.
Hint = Literal[
    "postal",
    "maybe_postal",
    "code",
    "id",
    "counter",
    "numbered",
    "year",
    "date",
    "height",
    "ratio",
    "remarks",
    "",
]
_OF_CODES = ("postal", "code", "id")

# Between words: other signs, or the change of case in EmployeeNumber and StudentID.
_BREAK = re.compile(r"[^\w#№°]+|_+|(?<=[a-zа-яñ])(?=[A-ZА-Я])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_NUMBER = r"(?:no|n[°o]|nr|nro|num|number|n[uú]mero|#|№|номер)"
_THING = (
    r"(?:invoice|order|ticket|receipt|account|acct|card|serial|policy|part|flight|customer|client|employee|emp"
    r"|student|roll|patient|member|passport|licen[cs]e|registration|ref|reference|tracking|product|store|user)"
)
# Each is matched against the name's words in lower case, with a space between them.
_HINTS: tuple[tuple[Hint, str], ...] = (  # not shown
    (
        "postal",
        r"(?:.* )?(?:zip(?: ?code)?|post(?:al)? ?code|postal|pin ?code|plz|почтовый индекс)5?"
        r"|c[oó]d(?:igo)? postal|.*(?:邮编|邮政编码)",
    ),
    ("maybe_postal", "индекс"),  # which is also any index
    (
        "code",
        rf"(?:.*(?<!of) )?(?:code|barcode|sku|isbn(?: ?1[03])?|ean|upc|fips|ssn|vin|инн|снилс|артикул|dni)"
        rf"|ticket|invoice|(?:tele)?phone(?: ?{_NUMBER})?|телефон|tel[eé]fono|{_THING} ?{_NUMBER}"
        rf"|(?:код|c[oó]digo)(?: .*)?|.*(?:代码|编码|电话|单号|票号)",
    ),
    (
        "id",
        r"(?:.* )?(?:id|uuid|guid|uid|pid|ид|идентификатор|identifier|identificador)"
        r"|row ?names|unnamed 0|(?:id|ид) .*"
        rf"|(?:row|case|item|subject|person|movie|passenger|{_THING})id|.*[一-鿿]id|.*(?:编号|学号|工号|考号)",
    ),
    (
        "counter",
        rf"{_NUMBER}|index|idx|key|row|user|member|employee|obs|observation|record|serial|s ?no|sl no"
        r"|case|student|subject|participant|person|patient|respondent|customer|sample|item|house|entry|order"
        r"|column 1|(?:№|no) п п|ученик|alumno|estudiante|[ií]ndice|序号|番号|번호",
    ),
    (
        "numbered",
        rf"(?!atomic|mass|reynolds).+ (?:{_NUMBER}|key|ref|reference)|.+#"
        r"|\w{3,}(?<![aiou])(?<!l)(?<!br)id|mobile|\w+nummer|"
        r"(?:номер|№|no) .+",
    ),
    ("year", r"(?:.* )?(?:year|yr|год|año|ano|anio|jahr|année)(?: .*)?|.*年[份度]?"),
    ("date", r"(?:.*(?<!to) )?(?:date|dob|datum)|day|dt|(?:date|дата|fecha)(?: .*)?|.*日期"),
    ("height", r"(?:.* )?(?:height|ht|рост|altura|estatura)(?: .*)?|身高"),
    ("ratio", r"(?:.* )?(?:ratio|соотношение|proporción)(?: .*)?|.*比例"),
    (
        "remarks",
        r"(?:.* )?(?:(?:note|comment|remark|description|comentario)s?|observaci[oó]n(?:es)?"
        r"|примечани[ея]|комментари[ий])|备注|说明",
    ),
)


@lru_cache(maxsize=1 << 13)
def hint(name: str) -> Hint:
    words = label_key(_BREAK.sub(" ", name[:100]))
    return next((found for found, pattern in _HINTS if re.fullmatch(pattern, words)), "")


def code_hint(name: str, texts: Iterable[str]) -> Hint:
    """The name's hint, if it is one of codes. `texts` are some of the cells, and are rarely read."""
    if (named := hint(name)) == "maybe_postal":
        return "postal" if all(re.fullmatch(r"\d{5,6}", text) for text in texts) else ""
    return named if named in _OF_CODES else ""
