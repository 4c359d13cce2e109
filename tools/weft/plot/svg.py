"""A matplotlib backend that writes small SVG, because lessons keep their figures in the tree.

Matplotlib's own gives each bar an element, a style and six decimals, and spells out a square inch
of every hatch. Here an artist's shapes share one path, a style is a class, and a hatch is one tile.
"""

import base64
import io
import json
import math
import os
from html import escape
from itertools import groupby
from operator import itemgetter
from typing import Any

from matplotlib.backend_bases import FigureCanvasBase, GraphicsContextBase, RendererBase
from matplotlib.cbook import open_file_cm
from matplotlib.colors import to_hex
from matplotlib.font_manager import FontProperties
from matplotlib.image import imsave
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Transform

from weft import style
from weft.trace.format import Array

_PER_POINT = 10  # Coordinates are whole tenths of a point.
_CURVES = {Path.CURVE3: "q", Path.CURVE4: "c"}
_ANCHORS = {"center": ("middle", 0.5), "right": ("end", 1.0)}  # And how far along the text it is.
_DEFAULTS = "path{fill:none}text{white-space:pre}"

Colour = tuple[float, ...]


def _paint(what: str, colour: Colour) -> str:
    """The CSS for a `fill` or a `stroke`."""
    opacity = colour[3] if len(colour) > 3 else 1
    return f"{what}:{to_hex(colour)};" + f"{what}-opacity:{opacity:.2g};" * bool(opacity < 1)


class Renderer(RendererBase):  # type: ignore[misc]
    """Collects what a figure draws. Matplotlib turns markers and collections into paths for it."""

    def __init__(self, width: int, height: int) -> None:
        super().__init__()
        self._width, self._height = width, height
        self._flip = Affine2D().scale(1, -1).translate(0, height)
        self._classes: dict[str, str] = {}  # The name of each piece of CSS.
        self._definitions: dict[tuple[str, str], str] = {}  # The id of each clip and hatch.
        self._elements: list[tuple[str, str]] = []  # Each with the id of its clip, or ''.
        self._shapes: list[tuple[str, str, str]] = []  # Clip, class and path data, not yet written.

    def get_canvas_width_height(self) -> tuple[int, int]:
        return self._width, self._height

    def points_to_pixels(self, points: Any) -> Any:
        return points * _PER_POINT

    def get_image_magnification(self) -> float:
        return 2 / _PER_POINT

    def close_group(self, name: str) -> None:
        """An artist is complete. Its shapes that look alike become one path."""
        for (clip, look), shapes in groupby(self._shapes, itemgetter(0, 1)):
            data = "".join(map(itemgetter(2), shapes))
            self._elements.append((clip, f'<path class="{look}" d="{data}"/>'))
        self._shapes.clear()

    def draw_path(self, gc: GraphicsContextBase, path: Path, transform: Transform,
                  rgbFace: Colour | None = None) -> None:
        css = ""
        if rgbFace is not None:
            css = _paint("fill", (*rgbFace[:3], gc.get_alpha()) if gc.get_forced_alpha()
                         else rgbFace)
        if gc.get_hatch():
            css = f"fill:url(#{self._hatch(gc, css)});"
        if gc.get_linewidth() and gc.get_rgb()[3]:
            css += self._stroke(gc)
        if css and (data := self._path_data(path, transform)):
            self._shapes.append((self._clip(gc), self._class(css), data))

    def draw_text(self, gc: GraphicsContextBase, x: float, y: float, s: str, prop: FontProperties,
                  angle: float, ismath: bool | str = False, mtext: Text | None = None) -> None:
        if ismath:
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
        if ismath or not s:
            return
        families = "".join(json.dumps(family, ensure_ascii=False) + ","
                           for family in prop.get_family() if family != "sans-serif")
        css = (f"{_paint('fill', gc.get_rgb())}font:{prop.get_style()} {prop.get_weight()} "
               .replace("normal ", "") + f"{prop.get_size_in_points() * _PER_POINT:g}px "
               + (families or '"DejaVu Sans",') + "sans-serif;")
        # The viewer's font may be wider or narrower, so text is held by the point it is aligned on.
        if mtext is not None and mtext.get_horizontalalignment() in _ANCHORS:
            anchor, share = _ANCHORS[mtext.get_horizontalalignment()]
            along = share * self.get_text_width_height_descent(s, prop, False)[0]
            x += along * math.cos(math.radians(angle))
            y -= along * math.sin(math.radians(angle))
            css += f"text-anchor:{anchor};"
        turn = f' transform="rotate({-angle:g} {x:.0f} {y:.0f})"' if angle else ""
        self._add(gc, f'<text class="{self._class(css)}" x="{x:.0f}" y="{y:.0f}"{turn}>'
                      f"{escape(s, quote=False)}</text>")

    def draw_image(self, gc: GraphicsContextBase, x: float, y: float, im: Array) -> None:
        height, width = (side / self.get_image_magnification() for side in im.shape[:2])
        imsave(png := io.BytesIO(), im[::-1].copy(), format="png")
        self._add(gc, f'<image x="{x:.0f}" y="{self._height - y - height:.0f}" width="{width:.0f}" '
                      f'height="{height:.0f}" href="data:image/png;base64,'
                      f'{base64.b64encode(png.getvalue()).decode()}"/>')

    def document(self) -> str:
        """The whole file."""
        css = "".join(f".{name}{{{rules[:-1]}}}" for rules, name in self._classes.items())
        lines = ['<?xml version="1.0"?>',
                 f'<svg xmlns="http://www.w3.org/2000/svg" width="{self._width / _PER_POINT:g}pt" '
                 f'height="{self._height / _PER_POINT:g}pt" '
                 f'viewBox="0 0 {self._width} {self._height}">',
                 f"<style>{_DEFAULTS}{escape(css, quote=False)}</style>",
                 *(f'<{tag} id="{name}"{rest}</{tag}>'
                   for (tag, rest), name in self._definitions.items())]
        for clip, elements in groupby(self._elements, itemgetter(0)):
            inside = "\n".join(map(itemgetter(1), elements))
            lines.append(f'<g clip-path="url(#{clip})">{inside}</g>' if clip else inside)
        return "\n".join([*lines, "</svg>\n"])

    def _add(self, gc: GraphicsContextBase, element: str) -> None:
        self.close_group("")
        self._elements.append((self._clip(gc), element))

    def _class(self, css: str) -> str:
        return self._classes.setdefault(css, f"s{len(self._classes)}")

    def _define(self, tag: str, rest: str) -> str:
        return self._definitions.setdefault((tag, rest), f"d{len(self._definitions)}")

    def _clip(self, gc: GraphicsContextBase) -> str:
        path, transform = gc.get_clip_path()
        if path is not None:
            return self._define("clipPath", f'><path d="{self._path_data(path, transform)}"/>')
        if (box := gc.get_clip_rectangle()) is None:
            return ""
        return self._define("clipPath", f'><rect x="{box.x0:.0f}" y="{self._height - box.y1:.0f}" '
                                        f'width="{box.width:.0f}" height="{box.height:.0f}"/>')

    def _hatch(self, gc: GraphicsContextBase, background: str) -> str:
        hatch = gc.get_hatch()
        # As far apart as matplotlib draws them in a PNG or a PDF.
        side = (24 if hatch[0] in "/\\x" else 12) / hatch.count(hatch[0]) * _PER_POINT
        pen = (_paint("stroke", gc.get_hatch_color())
               + f"stroke-width:{gc.get_hatch_linewidth() * _PER_POINT * 6 / side:.2g}")
        strokes = "".join(style.HATCH_TILES[sign] for sign in dict.fromkeys(hatch))
        return self._define(
            "pattern", f' width="{side:g}" height="{side:g}" viewBox="0 0 6 6" '
            f'patternUnits="userSpaceOnUse"><path style="{background}" d="M0 0H6V6H0"/>'
            f'<path style="{pen}" d="{strokes}"/>')

    def _stroke(self, gc: GraphicsContextBase) -> str:
        css = f"{_paint('stroke', gc.get_rgb())}stroke-width:{gc.get_linewidth() * _PER_POINT:.3g};"
        if dashes := gc.get_dashes()[1]:
            css += f"stroke-dasharray:{' '.join(f'{dash * _PER_POINT:.0f}' for dash in dashes)};"
        return css

    def _path_data(self, path: Path, transform: Transform) -> str:
        """Each step is relative to the last, since those numbers are shorter."""
        commands = []
        start = x, y = 0, 0
        for vertices, code in path.iter_segments(transform + self._flip, simplify=False):
            points = [round(value) for value in vertices.tolist()]
            steps = [value - (x, y)[index % 2] for index, value in enumerate(points)]
            x, y = start if code == Path.CLOSEPOLY else (points[-2], points[-1])
            if code == Path.MOVETO:
                start = x, y
                commands.append(f"M{x} {y}")
            elif code == Path.CLOSEPOLY:
                commands.append("z")
            elif code in _CURVES or all(steps):
                commands.append(_CURVES.get(code, "l") + " ".join(map(str, steps)))
            elif any(steps):
                commands.append(f"h{steps[0]}" if steps[0] else f"v{steps[1]}")
        return "".join(commands).replace(" -", "-")


class FigureCanvas(FigureCanvasBase):  # type: ignore[misc]
    """What `savefig(path, backend="module://weft.plot.svg")` looks for."""

    def print_svg(self, path: str | os.PathLike[str], **_: object) -> None:
        self.figure.dpi = 72 * _PER_POINT  # savefig puts it back.
        renderer = Renderer(round(self.figure.bbox.width), round(self.figure.bbox.height))
        self.figure.draw(renderer)
        with open_file_cm(path, "wb") as file:
            file.write(renderer.document().encode())
