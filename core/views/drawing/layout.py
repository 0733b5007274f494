"""A chart in pixels. The window and an SVG file both draw just what this gives them."""

from dataclasses import dataclass, replace

import numpy as np

from core.views.drawing.chart import Area, Arrow, Bar, Chart, Image, Label, Line, Mark, Squares, boxes
from core.views.drawing.colours import Palette
from core.views.drawing.frame import Frame, Page, make_frame
from core.views.drawing.labels import place_labels
from core.views.drawing.text import Box, Text

ARROW_PIXELS = 38
# What lies more than this many plots away is pulled in, since it would be slow to draw or drawn wrongly.
FAR = 12


@dataclass(frozen=True, eq=False)
class Sheet:
    """Drawn in this order: the frame's marks, these marks cut off at its area, and the texts."""

    frame: Frame
    # Points, lines, areas, tiles and images.
    marks: list[Mark]
    texts: list[Text]


def frame_of(chart: Chart, page: Page) -> Frame:
    return make_frame(chart.x, chart.y, tuple(chart.keys), chart.widest, chart.grid, page)


def lay_out(chart: Chart, page: Page) -> Sheet:
    frame = frame_of(chart, page)
    with np.errstate(all="ignore"):
        marks = [each for mark in chart.marks for each in _in_pixels(mark, frame, page.scale)]
        labels = place_labels(marks, frame.area, page)
    return Sheet(
        frame, [mark for mark in marks if mark.opacity and not isinstance(mark, Label)], frame.texts + labels
    )


def _in_pixels(mark: Mark, frame: Frame, scale: float) -> list[Mark]:
    area = frame.area
    mark = replace(mark, xs=frame.across(mark.xs), ys=frame.down(mark.ys))
    if isinstance(mark, Arrow):
        return [_arrow(mark, ARROW_PIXELS * scale)]
    if isinstance(mark, Bar):
        return [Area(*boxes(*mark.xs, *mark.ys), mark.colour, opacity=mark.opacity, tag=mark.tag)]
    if isinstance(mark, Squares):
        return _squares(mark, area)
    if isinstance(mark, Label) and mark.within is not None:
        return [replace(mark, within=mark.within * area.width / (frame.x.high - frame.x.low))]
    return [_pulled_in(mark, area)]


def _pulled_in(mark: Mark, area: Box) -> Mark:
    across, down = (mark.xs - area.left) / area.width, (mark.ys - area.top) / area.height
    away = np.maximum(np.abs(across), np.abs(down))
    if not (away > FAR).any():
        return mark
    # A curve that only leaves upwards keeps its x, so that the part in view keeps its place.
    pull = np.where(np.abs(across) > FAR, FAR / away, 1)
    xs, ys = across * pull, np.clip(down * pull, -FAR, FAR)
    return replace(mark, xs=area.left + xs * area.width, ys=area.top + ys * area.height)


def _arrow(mark: Arrow, longest: float) -> Line:
    start, end = np.column_stack([mark.xs, mark.ys])
    way = (end - start) * min(1, longest / np.hypot(*(end - start)))
    side = 0.13 * np.array([-way[1], way[0]])
    corners = start + np.array([0 * way, way, 0.78 * way + side, way, 0.78 * way - side])
    return Line(corners[:, 0], corners[:, 1], mark.colour, width=1.6, tag=mark.tag)


def _squares(mark: Squares, area: Box) -> list[Mark]:
    top, bottom = np.sort(np.clip(mark.ys, -FAR * area.height, FAR * area.height), axis=0)
    side = bottom - top
    # Each goes to the right of its error, or to the left if it would not fit there.
    left = np.where(mark.xs + side > area.right, np.maximum(mark.xs - side, area.left), mark.xs)
    outlines = boxes(left, left + side, top, bottom)
    return [
        Area(*outlines, mark.colour, opacity=0.12, tag=mark.tag),
        Line(*outlines, mark.colour, width=1, opacity=mark.opacity, tag=mark.tag),
    ]


def image_pixels(image: Image, palette: Palette) -> np.ndarray:
    """Down × across × RGBA."""
    pixels = np.empty((*image.strengths.shape, 4), np.uint8)
    pixels[..., :3] = np.array([palette.rgb(colour) for colour in image.colours])[image.which]
    pixels[..., 3] = 255 * np.nan_to_num(image.strengths)
    return np.ascontiguousarray(pixels[::-1])


def image_box(image: Image) -> Box:
    """Its first and last pixels are centred on the ends of the axes."""
    (left, right), (bottom, top), (rows, columns) = image.xs, image.ys, image.strengths.shape
    across, down = (right - left) / (columns - 1) / 2, (bottom - top) / (rows - 1) / 2
    return Box(left - across, top - down, right + across, bottom + down)
