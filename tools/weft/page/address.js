/* exported readAddress, writeAddress */
// Keeps the page's place after the # of its address, so that a reload or a link comes back to it.

let pendingAddress = 0, knownAddress = "";

/** `#12` is short for `#event=12`. What is not a number is left out, but for the axis. */
function readAddress() {
  knownAddress = location.hash;
  const fields = [...new URLSearchParams(location.hash.slice(1).replace(/^\d+$/, "event=$&"))];
  return Object.fromEntries(fields.flatMap(([name, text]) => {
    if (name === "axis") return ["time", "events"].includes(text) ? [[name, text]] : [];
    return text !== "" && Number.isFinite(Number(text)) ? [[name, Number(text)]] : [];
  }));
}

/** Browsers refuse many changes in a row, so this waits for a pause. */
function writeAddress(place) {
  clearTimeout(pendingAddress);
  const fields = Object.entries(place).filter(([, value]) => value !== undefined);
  pendingAddress = setTimeout(() => {
    if (location.hash !== knownAddress) return;  // The reader has just given another.
    history.replaceState(null, "", `#${new URLSearchParams(fields)}`);
    knownAddress = location.hash;
  }, 100);
}
