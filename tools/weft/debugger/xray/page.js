"use strict";
// The figures are all in the page already. This shows one at a time.

const figures = [...document.querySelectorAll("#figures figure")];
const lines = [...document.querySelectorAll("#listing li")];
const [back, forward] = ["back", "forward"].map((id) => document.getElementById(id));
const linked = () => Number.parseInt(location.hash.slice(1), 10) || 0;
const inRange = (number) => Math.max(0, Math.min(number, figures.length - 1));
let shown = inRange(linked());

const arrowBox = (figure) => figure.querySelector(".sp")?.getBoundingClientRect();

// Lets the stack pointer glide from where the last figure had it.
function glide(from, figure) {
  const to = arrowBox(figure);
  if (!from?.width || !to || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const arrow = figure.querySelector(".sp"), scale = arrow.getScreenCTM().a;
  const [x, y] = [(from.x - to.x) / scale, (from.y - to.y) / scale];
  const timing = {duration: Math.hypot(x, y) > 200 ? 600 : 120, easing: "ease"};
  arrow.animate({transform: [`translate(${x}px, ${y}px)`, "none"]}, timing);
}

// Unlike scrollIntoView, this leaves the page, and any page that frames it, where it is.
function reveal(line) {
  const list = line.parentElement;
  const [inner, outer] = [line, list].map((e) => e.getBoundingClientRect());
  list.scrollTop += Math.min(inner.top - outer.top, 0) + Math.max(inner.bottom - outer.bottom, 0);
  if (getComputedStyle(list).display === "flex") list.scrollLeft += inner.left - outer.left - 80;
}

function show(wanted) {
  const number = inRange(wanted), from = arrowBox(figures[shown]);
  figures[shown].hidden = true;
  lines[shown].removeAttribute("aria-current");
  figures[number].hidden = false;
  lines[number].setAttribute("aria-current", "step");
  reveal(lines[number]);
  glide(from, figures[number]);
  back.disabled = number === 0;
  forward.disabled = number === figures.length - 1;
  shown = number;
  history.replaceState(null, "", `#${number}`);
}

function nextMove() {
  const moves = lines.flatMap((line, number) => (line.matches(".moved") ? [number] : []));
  return moves.find((number) => number > shown) ?? moves[0] ?? shown;
}

const KEYS = new Map([
  ["ArrowRight", () => shown + 1], ["PageDown", () => shown + 1],  // As a presenter's remote sends.
  ["ArrowLeft", () => shown - 1], ["PageUp", () => shown - 1],
  ["Home", () => 0], ["End", () => figures.length - 1], ["m", nextMove],
]);

document.addEventListener("keydown", (event) => {
  if (!KEYS.has(event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  show(KEYS.get(event.key)());
});
back.addEventListener("click", () => show(shown - 1));
forward.addEventListener("click", () => show(shown + 1));
lines.forEach((line, number) => line.addEventListener("click", () => show(number)));

window.addEventListener("hashchange", () => show(linked()));
show(shown);
