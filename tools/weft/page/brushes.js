/* global HATCH_TILES */
/* exported DARK, brush, colourOf, palette, wedge */
// The canvas's colours. They come from the style sheet, and so follow its light or dark.

const DARK = matchMedia("(prefers-color-scheme: dark)");

function palette() {
  const style = getComputedStyle(document.documentElement);
  const names = ["paper", "ink", "faint", "rule", "band", "outline", "highlight", "alarm",
    "alarm-paper", "mark", "hold"];
  return Object.fromEntries(
    names.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));
}

function colourOf(look) {
  return DARK.matches ? look.dark : look.colour;
}

/** A look's colour with its hatching, so that colour is never the only sign. */
function brush(look) {
  if (!look.hatch) return colourOf(look);
  const tile = Object.assign(document.createElement("canvas"), {width: 6, height: 6});
  const pen = tile.getContext("2d");
  Object.assign(pen, {fillStyle: colourOf(look), strokeStyle: palette().outline, lineWidth: 0.7});
  pen.fillRect(0, 0, 6, 6);
  pen.stroke(new Path2D(HATCH_TILES[look.hatch[0]]));
  return pen.createPattern(tile, "repeat");
}

/** The sign of a preemption, with its point at (x, y). */
function wedge(pen, colours, {fill}, x, y) {
  const shape = new Path2D(`M${x} ${y}l-5 -9h10Z`);
  Object.assign(pen, {fillStyle: colours[fill], strokeStyle: colours.ink, lineWidth: 1.2});
  pen.fill(shape);
  pen.stroke(shape);
}
