"""Tells what a column's name says about its values, in English, Russian, Chinese and Spanish."""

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
    "bedtime",
    "frequency",
    "",
]
_OF_CODES = ("postal", "code", "id")

# Words are parted by other signs, or by the change of case in EmployeeNumber and StudentID.
_BREAK = re.compile(r"[^\w#№°]+|_+|(?<=[a-zа-яñ])(?=[A-ZА-Я])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_NUMBER = r"(?:no|n[°o]|nr|nro|num|number|n[uú]mero|#|№|номер)"
_THING = (
    r"(?:invoice|order|ticket|receipt|account|acct|card|serial|policy|part|flight|customer|client|employee|emp"
    r"|student|roll|patient|member|passport|licen[cs]e|registration|ref|reference|tracking|product|store|user)"
)
# With one of these words, a name such as "minutes to fall asleep" is that of a duration or a count.
_DURATION = (  # not shown
    r"(?:min|mins|minutes?|sec|seconds?|latency|duration|before|after|to fall asleep|to get to sleep"
    r"|мин|минут[аы]?|длительность|до|перед|после|minutos?|antes|después)"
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
        rf"|(?:row|case|item|subject|person|movie|passenger|{_THING})id|.*[一-鿿]id|.*(?:编号|学号|工号|考号)"
        rf"|id(?:code|var|ent|{_NUMBER}|{_THING}|person|cliente?|alumno)|matr[ií]cula|expediente",
    ),
    (
        "counter",
        rf"{_NUMBER}|index|idx|key|row|user|member|employee|obs|observation|record|serial|s ?no|sl no"
        r"|case|student|subject|participant|person|patient|respondent|customer|sample|item|house|entry|order"
        r"|column 1|(?:№|no) п п|ученик|alumno|estudiante|[ií]ndice|序号|番号|번호"
        rf"|(?:row|obs|rec|record|case|seq|line|sr|sl|s) ?{_NUMBER}|rec|seq|sn|pk|individual|pupil|1"
        r"|(?:n[o°º]? (?:de )?)?(?:registro|fila|folio|caso|orden)|consecutivo|correlativo|n[uú]m|sujeto"
        r"|(?:n )?п п|пп|запись|строка|респондент|участник|行号|序列号|记录号?|序|号",
    ),
    (
        "numbered",
        rf"(?!atomic|mass|reynolds).+ (?:{_NUMBER}|key|ref|reference)|.+#"
        r"|\w{3,}(?<![aiou])(?<!l)(?<!br)id|mobile|\w+nummer|id(?![eilo]|y)[a-z]+|"
        r"(?:номер|№|no) .+",
    ),
    ("year", r"(?:.* )?(?:year|yr|год|año|ano|anio|jahr|année)(?: .*)?|.*年[份度]?"),
    (
        "date",
        r"(?:.*(?<!to) )?(?:date|dob|datum)|day|dt|(?:date|дата|fecha)(?: .*)?|.*日期"
        r"|month|yyyymm|месяц|mes|月份|年月",
    ),
    (
        "bedtime",
        rf"(?!(?:.* )?{_DURATION}(?: |$))(?:"
        r"(?:.* )?(?:bed ?time|to (?:bed|sleep)|(?:fell|fall) asleep|sleep (?:onset|start)|lights out)"
        r"(?: .*)?|.*(?:отбо[йя]|отхода? ко сну|засыпани[ея]|л[её]г(?:ла)? спать|acostarse|hora de dormir).*"
        r"|.*(?:就寝|入睡|睡觉|上床)时[间刻])",
    ),
    (
        "frequency",
        r"n|f|counts?|freq|frequency|tally|cases|(?:n|no|num|number)(?: of)? (?:cases|people|respondents)"
        r"|частота|количество|кол во|(?:число|количество) (?:случаев|человек)|frecuencia|recuento|conteo"
        r"|casos|cantidad|频数|频次|次数|人数|计数",
    ),
    ("height", r"(?:.* )?(?:height|ht|рост|altura|estatura)(?: .*)?|身高"),
    ("ratio", r"(?:.* )?(?:ratio|соотношение|proporción)(?: .*)?|.*比例"),
    (
        "remarks",
        r"(?:.* )?(?:(?:note|comment|remark|description|comentario)s?|observaci[oó]n(?:es)?"
        r"|примечани[ея]|комментари[ий])|备注|说明",
    ),
)


class Vocabulary:
    """Holds words of one meaning. A name is in it if any of the name's words is."""

    def __init__(self, *lines: str) -> None:
        self._words = frozenset(" ".join(lines).split())
        # Chinese has no spaces between its words.
        self._endings = tuple(word for word in self._words if word[0] >= "一")

    def __contains__(self, name: str) -> bool:
        return any(word in self._words or word.endswith(self._endings) for word in _words(name).split())


# These are amounts that may well run 1, 2, 3.
QUANTITIES = Vocabulary(  # not shown
    "x t time second seconds sec minute minutes min hour hours hr hrs day days night week weeks month",
    "months quarter year years age period step trial attempt round session generation rank position place",
    "floor level dose size length distance count number num total trend score rating scale index",
    "attempts game episode lap run visit",
    "время секунда секунды минута минуты час часы часов день дни сутки неделя недели месяц квартал год",
    "возраст период шаг попытка место этаж уровень доза размер число количество балл оценка",
    "tiempo segundo segundos minuto minutos hora horas día días dia semana semanas mes meses trimestre año",
    "años edad periodo paso intento puesto piso nivel dosis tamaño número cantidad",
    "时间 秒 分钟 小时 天 日 周 月 月份 季度 年 年龄 期 数 量 次 排名 楼层 等级",
)
# These are groups that have no order, and are often written as 1, 2, 3.
GROUPS = Vocabulary(  # not shown
    "race ethnic ethnicity religion relig nationality marital occupation occup job party sex gender group",
    "category type kind species variety breed brand colour color treatment trt diet method region district",
    "country state city town site origin school department dept team sector industry block season",
    "раса национальность религия семейное профессия партия пол группа категория тип вид сорт порода марка",
    "цвет метод регион район страна город школа отдел команда отрасль сезон",
    "raza etnia religión nacionalidad civil ocupación partido sexo género grupo categoría categoria tipo",
    "especie variedad marca tratamiento método región zona provincia país ciudad escuela departamento",
    "equipo",
    "种族 民族 宗教 国籍 婚姻状况 职业 性别 组 组别 类别 类型 种类 品种 品牌 颜色 方法 地区 区域 国家 城市",
    "学校 部门 行业 季节",
)
# These are times, when each value comes once.
TIMES = Vocabulary(  # not shown
    "t time date datetime timestamp second seconds sec minute minutes min hour day week month quarter qtr",
    "year yr period trend",
    "время дата секунда минута час день неделя месяц квартал год период",
    "tiempo fecha segundo minuto hora día dia semana mes trimestre año periodo",
    "时间 日期 日 周 月 月份 季度 年 年份 期",
)
# These are people or things that are often measured more than once.
SUBJECTS = Vocabulary(  # not shown
    "id subject subj patient participant person individual student pupil child respondent player athlete",
    "customer user animal rat mouse chick cow dog tree plant seed family household firm company name",
    "испытуемый пациент участник человек ученик студент игрок клиент животное семья фирма имя",
    "sujeto paciente participante persona individuo alumno estudiante jugador cliente familia empresa nombre",
    "受试者 被试 患者 病人 参与者 学生 球员 客户 用户 家庭 公司 姓名 编号 学号",
)
# These are outcomes that happen or do not, or fall into a few classes.
EVENTS = Vocabulary(  # not shown
    "survived survival survive survives died death dead passed pass failed admit admitted accepted approved",
    "hired churn churned exited attrition default defaulted fraud spam bought purchased clicked converted",
    "subscribed won win success recovered cured diagnosis malignant result outcome",
    "выжил выжила выживание умер сдал сдала зачёт зачет поступил принят одобрен отток дефолт спам купил",
    "победа успех диагноз результат исход",
    "sobrevivió sobrevivio sobreviviente superviviente murió aprobado aprobó aprobo aprueba admitido",
    "abandono impago fraude compró ganó éxito diagnóstico diagnostico resultado",
    "生还 幸存 存活 死亡 通过 及格 录取 流失 违约 欺诈 购买 获胜 成功 诊断 结果",
)
# These are amounts that are more often predicted than predicted from.
OUTCOMES = Vocabulary(  # not shown
    "price prices rent wage wages salary earnings sales revenue profit charges tip yield mpg score",
    "mark marks gpa result outcome response happiness wellbeing",
    "цена стоимость аренда зарплата продажи выручка прибыль урожай урожайность балл баллы оценка результат",
    "precio alquiler salario sueldo ventas beneficio ganancia rendimiento nota calificación puntuación",
    "puntaje resultado",
    "价格 房价 售价 总价 租金 工资 薪资 销量 销售额 利润 产量 成绩 分数 得分 总分 结果",
)
# These are as often features. Such a name only keeps a last column as the target, or breaks a tie.
POSSIBLE_OUTCOMES = Vocabulary(  # not shown
    "class species type status grade final exam test total value cost costs income spend spending",
    "expenditure savings demand consumption output rating quality satisfaction performance strength weight",
    "growth gain loss rate risk effect disease diabetes stroke cancer mortality expectancy deaths count",
    "amount sold",
    "класс вид итог итоговая экзамен затраты расход расходы доход спрос потребление качество вес масса",
    "clase especie examen valor coste costo gasto ingreso ingresos demanda consumo calidad peso",
    "类别 等级 期末 成本 费用 收入 支出 消费 需求 评分 质量 体重",
)
# Beside the name of an outcome, these make it something that was known beforehand.
EARLIER = Vocabulary(  # not shown
    "previous prev prior past last pre before baseline initial first mid midterm mock entry entrance lag",
    "credit",
    "прошлый прошлая предыдущий предыдущая до входной пробный",
    "anterior previa previo inicial parcial",
    "期中成绩 入学成绩 平时成绩",
)


@lru_cache(maxsize=1 << 13)
def _words(name: str) -> str:
    return label_key(_BREAK.sub(" ", name[:100]))


@lru_cache(maxsize=1 << 13)
def hint(name: str) -> Hint:
    """Returns the first hint that fits the whole name, or a blank."""
    words = _words(name)
    return next((found for found, pattern in _HINTS if re.fullmatch(pattern, words)), "")


def code_hint(name: str, texts: Iterable[str]) -> Hint:
    """Returns the name's hint if it is one of codes. `texts` are some of the cells, and are rarely read."""
    if (named := hint(name)) == "maybe_postal":
        return "postal" if all(re.fullmatch(r"\d{5,6}", text) for text in texts) else ""
    return named if named in _OF_CODES else ""
