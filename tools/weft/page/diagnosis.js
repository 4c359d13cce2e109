/* global byId, element, figure */
/* exported showDiagnosis */
// Lists the findings, the last waiters and the longest waits. Each leads to its event.

function link(action, ...content) {
  const button = element("button");
  button.append(...content);
  button.addEventListener("click", () => action(button));
  return button;
}

/** A line of evidence, in which each "event 12" is a link. */
function evidence(line, go) {
  const item = element("li");
  item.append(...line.split(/\b(event \d+)/).map((part, index) => (index % 2
    ? link(() => go(Number(part.slice(6))), part) : part)));
  return item;
}

/** `go(number, entry)` moves the cursor to an event. */
function showDiagnosis({diagnosis}, go) {
  const row = (entry) => {
    const item = element("li"), details = element("ul");
    item.append(link((button) => {
      byId("diagnosis").querySelector("[aria-current]")?.removeAttribute("aria-current");
      button.setAttribute("aria-current", "true");
      go(entry.event, entry);
    }, element("b", entry.heading), ` ${entry.text}`));
    details.append(...entry.details.map((line) => evidence(line, go)));
    if (entry.details.length) item.append(details, element("small", entry.advice));
    return item;
  };
  const grouped = (entry, index, entries) => {
    const item = row(entry);
    if (entry.group !== (entries[index - 1]?.group ?? "")) item.prepend(element("h3", entry.group));
    return item;
  };
  for (const id of ["findings", "waiting", "longest"]) {
    byId(id).replaceChildren(...diagnosis[id].map(grouped));
  }
  byId("waiting").prepend(row(
    {heading: "The end.", text: `${diagnosis.ending}.`, event: diagnosis.end, threads: [],
      details: []}));
  byId("waiting").previousElementSibling.dataset.count = figure(diagnosis.waiting_count);

  const [first, ...more] = diagnosis.findings;
  byId("summary").textContent = first
    ? `${first.heading}: ${first.text}${more.length ? `; and ${figure(more.length)} more` : ""}`
    : `No findings. ${diagnosis.unheard.length
      ? `No living thread has ever woken ${diagnosis.unheard.join(", ")}: see who waits at the end.`
      : "See who waits at the end, and the longest waits."}`;
  byId("summary").classList.toggle("alarm", Boolean(first));
  byId("headline").textContent = first ? byId("summary").textContent : "";
}
