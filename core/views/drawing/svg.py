"""Writes a chart as SVG that needs no style sheet, for the report and for slides."""

import base64
import io
import math
import re
from dataclasses import replace
from html import escape

import numpy as np

from core.views.drawing.chart import CROWD, SHAPES, Chart, Image, Line, Mark, Points, Tiles
from core.views.drawing.colours import LIGHT, Palette
from core.views.drawing.frame import Box, Page, Text, estimated_width
from core.views.drawing.layout import image_box, image_pixels, lay_out

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ANCHORS = {0: "start", 0.5: "middle", 1: "end"}


def file_page(width: float, height: float, scale: float = 1.0) -> Page:
    return Page(width, height, scale, estimated_width)


def to_svg(chart: Chart, page: Page, palette: Palette = LIGHT) -> str:
    sheet = lay_out(chart, page)
    area = sheet.frame.area
    # The same name means the same box, so several plots can share a page.
    clip = "area-" + "-".join(f"{edge:.0f}" for edge in area)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
            f'width="{page.width:g}" height="{page.height:g}" viewBox="0 0 {page.width:g} {page.height:g}" '
            f'role="img" font-family="Segoe UI, Noto Sans, Helvetica, Arial, sans-serif">',
            f"<title>{_plain(chart.title)}</title><desc>{_plain(chart.description)}</desc>",
            f'<rect width="{page.width:g}" height="{page.height:g}" fill="{palette.paper}"/>',
            *(_mark(mark, page.scale, palette) for mark in sheet.frame.marks),
            f'<clipPath id="{clip}"><rect {_box(area)} fill="none"/></clipPath>',
            f'<g clip-path="url(#{clip})">',
            *(_mark(_thinned(mark, area, page.scale), page.scale, palette) for mark in sheet.marks),
            "</g>",
            *(_text(text, palette) for text in sheet.texts),
            "</svg>",
        ]
    )


def _thinned(mark: Mark, area: Box, scale: float) -> Mark:
    """Drops the points of a crowd that lie almost on top of another, so that the file stays small."""
    if not isinstance(mark, Points) or len(mark.xs) < CROWD:
        return mark
    spot, seen = 0.4 * mark.size * scale, np.flatnonzero(area.holds(mark.xs, mark.ys, mark.size * scale))
    spots = (mark.xs[seen] // spot) + 1j * (mark.ys[seen] // spot)
    kept = seen[np.unique(spots, return_index=True)[1]]
    return replace(mark, xs=mark.xs[kept], ys=mark.ys[kept])


def _plain(text: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", text))


def _box(box: Box) -> str:
    return f'x="{box.left:.1f}" y="{box.top:.1f}" width="{box.width:.1f}" height="{box.height:.1f}"'


def _path(xs: list[float], ys: list[float]) -> str:
    moves, pen = [], "M"
    for x, y in zip(xs, ys, strict=True):
        is_known = math.isfinite(x + y)
        if is_known:
            moves.append(f"{pen}{x:.1f} {y:.1f}")
        pen = "L" if is_known else "M"
    return "".join(moves)


def _mark(mark: Mark, scale: float, palette: Palette) -> str:
    colour, xs, ys = palette.of(mark.colour), mark.xs.tolist(), mark.ys.tolist()
    fill = f'fill="{colour}" fill-opacity="{mark.opacity:g}"'
    stroke = f'fill="none" stroke="{colour}" stroke-opacity="{mark.opacity:g}" stroke-linejoin="round"'
    if isinstance(mark, Image):
        return _image(mark, palette)
    if isinstance(mark, Points):
        style = f'{stroke} stroke-width="{1.3 * scale:g}"' if mark.hollow else fill  # not shown
        inner = "".join(
            _marker(x, y, mark.shape, mark.size * scale)
            for x, y in zip(xs, ys, strict=True)
            if math.isfinite(x + y)
        )
    elif isinstance(mark, Tiles):
        style = f'stroke="{palette.of(mark.edge)}" stroke-width="0.7"'
        inner = "".join(
            f'<path d="{_path(*corners)}Z" fill="{palette.blend(mark.colour, strength)}"/>'
            for *corners, strength in zip(xs, ys, mark.strengths.tolist(), strict=True)
        )
    elif isinstance(mark, Line):
        width = mark.width * scale
        dashes = " ".join(f"{length * width:.1f}" for length in mark.dash) or "none"
        style = f'{stroke} stroke-width="{width:g}" stroke-dasharray="{dashes}"'  # not shown
        inner = f'<path d="{_path(xs, ys)}"/>'
    else:
        style, inner = fill, f'<path d="{_path(xs, ys)}"/>'
    name = f'class="{mark.tag}" ' if mark.tag else ""
    return f"<g {name}{style}>{inner}</g>"


def _marker(x: float, y: float, shape: str, size: float) -> str:
    if not (corners := SHAPES[shape]):
        return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{size / 2:g}"/>'
    return f'<path d="{_path([x + size * a for a, _ in corners], [y + size * b for _, b in corners])}Z"/>'


def _image(image: Image, palette: Palette) -> str:
    from PIL.Image import fromarray

    png = io.BytesIO()
    fromarray(image_pixels(image, palette)).save(png, "PNG")
    source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    return f'<image {_box(image_box(image))} preserveAspectRatio="none" xlink:href="{source}"/>'


def _text(text: Text, palette: Palette) -> str:
    backing = ""
    if text.backing:
        backing = f'<rect {_box(text.backing)} rx="3" fill="{palette.paper}" fill-opacity="0.75"/>'
    turn = f' transform="rotate({text.turn:g} {text.x:.1f} {text.y:.1f})"' if text.turn else ""
    weight = ' font-weight="bold"' if text.bold else ""
    return (
        f'{backing}<text x="{text.x:.1f}" y="{text.y + 0.36 * text.size:.1f}" font-size="{text.size:g}" '
        f'fill="{palette.of(text.colour)}" text-anchor="{_ANCHORS[text.anchor]}"{weight}{turn}>'
        f"{_plain(text.text)}</text>"
    )
