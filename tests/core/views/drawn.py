"""Reads back what a chart or its SVG shows."""

import re
from xml.etree import ElementTree

import numpy as np

from core.views.drawing.chart import Line
from core.views.drawing.layout import lay_out
from core.views.drawing.svg import file_page

SVG = "{http://www.w3.org/2000/svg}"


def words(chart, width=700, height=400):
    return [text.text for text in lay_out(chart, file_page(width, height)).texts]


def line(chart, tag):
    return next(mark for mark in chart.tagged(tag) if isinstance(mark, Line))


def values_in_svg(source, tag):
    """The corners of a line, read off the picture's own ticks as a person would."""
    root = ElementTree.fromstring(source)
    group = next(g for g in root.iter(f"{SVG}g") if g.get("class") == tag and g.get("fill") == "none")
    corners = np.array(re.findall(r"[ML](\S+?) ([^ML]+)", group[0].get("d")), float)
    ticks = {"middle": [], "end": []}
    for text in root.iter(f"{SVG}text"):
        found = re.fullmatch(r"([−\d.,]+)(k?)", text.text)
        if found and text.get("font-weight") is None:
            value = float(found[1].replace("−", "-").replace(",", "")) * (1000 if found[2] else 1)
            place = float(text.get("x")), float(text.get("y")) - 0.36 * float(text.get("font-size"))
            ticks[text.get("text-anchor")].append((place[text.get("text-anchor") == "end"], value))
    # The last tick across may have been nudged to stay on the page.
    sides = ticks["middle"][: max(2, len(ticks["middle"]) - 1)], ticks["end"]
    return [
        np.polyval(np.polyfit(*np.transpose(side), 1), pixels)
        for side, pixels in zip(sides, corners.T, strict=True)
    ]
