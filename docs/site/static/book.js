// Enlarges figures, starts their animations, unfolds answers for print, and adds excerpts to the
// search's results.
"use strict";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function enlarge(event) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const dialog = element("dialog", {className: "enlarged", onclick: () => dialog.close()},
                         element("button", {type: "button"}, "Close"),
                         event.currentTarget.querySelector("img").cloneNode());
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}

function animate(event) {
  const frame = event.target.querySelector("iframe");
  if (frame.src) return;
  frame.onload = () => frame.focus({preventScroll: true});  // so that its keys work at once
  frame.src = frame.dataset.src;
}

// The section that has the whole query, in its heading or else most often, or failing that a word.
function bestSection(sections, query) {
  for (const wanted of [query, ...query.split(" ")]) {
    const count = (text) => text.toLowerCase().split(wanted).length - 1;
    const score = ([, title, text]) => 100 * count(title) + count(text);
    const best = sections.reduce((one, other) => score(other) > score(one) ? other : one);
    if (score(best)) return [...best, wanted];
  }
  return [...sections[0], ""];
}

function addExcerpt(result, query) {
  const link = result.querySelector("a");
  const [page, named] = link.getAttribute("href").split("#");
  const sections = window.bookSections[page.split("?")[0]];
  const isListed = (anchor) => result.parentNode.querySelector(`a[href="${page}#${anchor}"]`);
  const chosen = sections.filter(([anchor]) => named ? anchor === named : !isListed(anchor));
  const [anchor, title, text, wanted] = bestSection(chosen.length ? chosen : sections, query);
  if (!named && anchor !== sections[0][0]) {
    link.setAttribute("href", `${page}#${anchor}`);
    link.append(` > ${title}`);
  }
  const at = text.toLowerCase().indexOf(wanted);
  const [start, end] = at < 0 ? [0, 0] : [at, at + wanted.length];
  const before = start > 90 ? text.slice(start - 90, start).replace(/^\S*/, "…")
                            : text.slice(0, start);
  const after = text.length > end + 130 ? text.slice(end, end + 130).replace(/\S*$/, "…")
                                        : text.slice(end);
  result.append(element("p", {className: "context"},
                        before, element("mark", {}, text.slice(start, end)), after));
}

function watchSearch(results) {
  const typed = new URLSearchParams(location.search).get("q") || "";
  const query = typed.toLowerCase().replaceAll('"', "").trim().split(/\s+/).join(" ");
  new MutationObserver(() => {
    for (const result of results.querySelectorAll("li:not(:has(.context))")) {
      addExcerpt(result, query);
    }
  }).observe(results, {childList: true, subtree: true});
}

document.addEventListener("DOMContentLoaded", () => {
  for (const link of document.querySelectorAll("a.enlarge")) link.onclick = enlarge;
  for (const fold of document.querySelectorAll("details.live")) fold.ontoggle = animate;
  const results = document.getElementById("search-results");
  if (results) watchSearch(results);
});

window.addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open], .live)");
  const theme = document.body.dataset.theme;
  for (const fold of folded) fold.open = true;
  document.body.dataset.theme = "light";
  window.addEventListener("afterprint", () => {
    for (const fold of folded) fold.open = false;
    document.body.dataset.theme = theme;
  }, {once: true});
});
