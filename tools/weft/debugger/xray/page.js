"use strict";
// The figures are all in the page already. This shows one at a time.

const figures = [...document.querySelectorAll("#figures figure")];
const lines = [...document.querySelectorAll("#listing li")];
const [back, forward] = ["back", "forward"].map((id) => document.getElementById(id));
const linked = () => Number.parseInt(location.hash.slice(1), 10) || 0;
const inRange = (number) => Math.max(0, Math.min(number, figures.length - 1));
let shown = inRange(linked());

function arrowPosition(figure) {
  const arrow = figure.querySelector(".sp");
  if (!arrow) return null;
  const {e: x, f: y} = arrow.transform.baseVal[0].matrix;
  return `translate(${x}px, ${y}px)`;
}

// Lets the stack pointer glide from where the last figure had it.
function glide(from, to) {
  const path = [from, to].map(arrowPosition);
  if (path.includes(null) || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const crosses = path[0].split(",")[0] !== path[1].split(",")[0];
  const timing = {duration: crosses ? 600 : 120, easing: "ease"};
  to.querySelector(".sp").animate({transform: path}, timing);
}

function show(wanted) {
  const number = inRange(wanted);
  figures[shown].hidden = true;
  lines[shown].removeAttribute("aria-current");
  figures[number].hidden = false;
  lines[number].setAttribute("aria-current", "step");
  lines[number].scrollIntoView({block: "nearest"});
  glide(figures[shown], figures[number]);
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
  ["ArrowRight", () => shown + 1], ["ArrowDown", () => shown + 1],
  ["ArrowLeft", () => shown - 1], ["ArrowUp", () => shown - 1],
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
