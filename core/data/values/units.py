"""Knows the words and signs that stand beside a number: currencies, units, multiples and flags."""

import re
from functools import lru_cache

CURRENCY = (  # not shown
    r"[A-Z]{0,2}[$¢£¥₠-₿￥￡￦]|[元円원]|(?:[Kk]r|S?Fr|R[sp]|руб|р|грн|тг)(?:\.|(?![^\W\d_]))"
    r"|(?:zł|Kč|USD|EUR|GBP|CHF|JPY|CNY|RMB|RUB|PLN|CZK|INR|KRW|CAD|AUD|MXN|BRL|ARS|COP|CLP|TRY|TL"
    r"|euros?|dollars?|pesos?|рубл(?:ь|я|ей))(?![^\W\d_])"
)
_IS_CURRENCY = re.compile(CURRENCY)

# Each line is one unit, as it is spelled without spaces and points.
_SPELLINGS = (  # not shown
    *("$ us$ usd dollar", "€ eur euro", "£ gbp", "₽ rub руб р рубль рубля рублей", "₹ rs inr"),
    *("¥ 元 円 cny rmb jpy", "₺ tl try", "% pct percent"),
    "kg kilo kilogram kilogramo кг 公斤 千克",
    *("g gr gm gram gramo г гр 克", "mg мг", "lb pound libra", "oz ounce", "t ton tonne т 吨"),
    *("km kilometer kilometre kilómetro км 公里 千米", "m meter metre metro м 米", "mi mile", "yd yard"),
    *(
        "cm centimeter centimetre centímetro см 厘米",
        "mm мм 毫米",
        "ft feet foot ' ′",
        "in inch inche \" '' ″",
    ),
    "m² m2 m^2 sqm squaremeter squaremetre м² м2 квм ㎡ 平米 平方米",
    "sqft ft² ft2 ft^2 sf sft squarefeet squarefoot",
    *("l liter litre litro л 升", "ml мл 毫升", "cc cm³ cm3"),
    *("s sec second seg segundo с сек 秒", "min minute minuto мин минута минуты минут 分钟", "ms"),
    *("h hr hour hora ч час часа часов 小时", "day día день дня дней дн 天", "wk week semana нед"),
    *(
        "mo mth month mes mese мес месяц месяца месяцев 月 个月",
        "yr y yo year yearsold año год года лет 岁 年",
    ),
    *(
        "/mo /mth /month /mes /мес /月 pcm вмесяц almes permonth amonth monthly",
        "/wk /week pw perweek aweek weekly",
    ),
    *(
        "/yr /year /año /год /年 peryear ayear perannum",
        "/km perkm /км",
        "/mi /mile permile",
        "/h /hr /hour /hora /ч /час perhour anhour",
    ),
    *("°c ℃ degc", "°f ℉ degf", "km/h kmh kph kmph км/ч", "mph", "mpg", "kmpl km/l", "hp bhp лс", "bpm"),
    *(
        "bed bedroom bhk bd bdrm br",
        "bath bathroom ba",
        "room habitación habitacione hab комн комнаты комнат 室",
    ),
    *("pt point punto балл балла баллов 分", "kcal ккал", "cal", "kb", "mb", "gb", "tb", "kw", "kwh", "mah"),
)
_UNITS = {spelling: line.split()[0] for line in _SPELLINGS for spelling in line.split()}
# Each of these has the units of one quantity, with their sizes.
_SIZES: tuple[dict[str, float], ...] = (
    {"mg": 0.001, "g": 1, "kg": 1000, "t": 1e6, "oz": 28.349523125, "lb": 453.59237},
    {"mm": 1, "cm": 10, "m": 1000, "km": 1e6, "in": 25.4, "ft": 304.8, "yd": 914.4, "mi": 1_609_344},
    {"m²": 1, "sqft": 0.09290304},
    {"ml": 1, "cc": 1, "l": 1000},
    {"ms": 0.001, "s": 1, "min": 60, "h": 3600, "day": 86_400, "wk": 604_800},
    {"mo": 1, "yr": 12},
)
_OUT_OF = re.compile(r"(?:/|outof|of|из|de|sobre)([1-9]\d{0,2}|1000)")

# These are powers of ten. The words always count. A letter may be a unit, so the rest of its column decides.
WORD_POWERS = {  # not shown
    **dict.fromkeys(["thousand", "tsd", "тыс", "тысяч", "mil", "千"], 3),
    **dict.fromkeys(["万", "萬"], 4),
    **dict.fromkeys(["lakh", "lakhs", "lac", "lacs"], 5),
    **dict.fromkeys(["million", "millions", "mn", "mln", "mio", "млн", "millón", "millones"], 6),
    **dict.fromkeys(["crore", "crores", "cr"], 7),
    **dict.fromkeys(["亿", "億"], 8),
    **dict.fromkeys(["billion", "billions", "bn", "млрд"], 9),
    "trillion": 12,
}
LETTER_POWERS = {"k": 3, "l": 5, "m": 6, "b": 9, "t": 12}

# Statistics offices write these for break, estimate, provisional, revised and so on.
_FLAG = re.compile(r"[abcdefnpruz]{1,3}|[AEPR]|est\.?")


def is_currency(text: str) -> bool:
    return bool(_IS_CURRENCY.fullmatch(text))


@lru_cache(maxsize=1 << 12)
def unit_key(word: str) -> str:
    """Returns a key that is the same for all the usual spellings of a unit."""
    key = word.replace(" ", "").replace(".", "")
    if found := _OUT_OF.fullmatch(key):
        return f"/{found[1]}"
    # Capitals matter in a symbol: 4G is no weight, and a mWh is not a MWh.
    if len(key) == 1 or (key[:1] in "mM" and key[1:2].isupper() and not key.isupper() and key != "mAh"):
        return _UNITS.get(key.lower() if key == "L" else key, key)
    key = key.lower()
    singular = key.removesuffix("s")
    return _UNITS.get(key) or _UNITS.get(singular, singular)


def tidy_unit(word: str) -> str:
    """Returns the unit as it is shown after a number."""
    return unit_key(word) if _OUT_OF.fullmatch(unit_key(word)) else word.replace("/ ", "/")


def is_known_unit(word: str) -> bool:
    return (key := unit_key(word)) in _UNITS or bool(_OUT_OF.fullmatch(key))


def is_same_unit(one: str, other: str) -> bool:
    """Compares two units. An unlisted word may be short for another, as rm is for rooms."""
    if unit_key(one) == unit_key(other):
        return True
    short, long = sorted((unit_key(one), unit_key(other)), key=len)
    if (
        (is_known_unit(one) and is_known_unit(other))
        or not 1 < len(short) < len(long) - 1
        or not long.isalpha()
    ):
        return False
    letters = iter(long)
    return short[0] == long[0] and all(letter in letters for letter in short)


def conversion(word: str, unit: str) -> float | None:
    """Returns how many of `unit` one `word` is, or None unless that is certain."""
    if is_same_unit(word, unit):
        return 1
    one, other = unit_key(word), unit_key(unit)
    return next((sizes[one] / sizes[other] for sizes in _SIZES if one in sizes and other in sizes), None)


def is_flag(word: str, is_attached: bool) -> bool:
    """Tells whether the word is a mark such as p for provisional, which does not change the number."""
    if is_attached:
        return len(word) == 1 and word in "abcdefpr"
    return bool(_FLAG.fullmatch(word)) and not is_known_unit(word)
