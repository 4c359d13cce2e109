// What is wrong with the page as it is laid out now. test_browser.py runs this.
const all = (selector) => [...document.querySelectorAll(selector)];
const box = (element) => element.getBoundingClientRect();
const words = (elements) => elements.map((element) => element.textContent.trim().slice(0, 60));
const column = box(document.querySelector(".content"));
for (const fold of all("details:not(.live)")) fold.open = true;

function isOutOfLine(cell) {
  const heading = cell.closest("table").rows[0].cells[cell.cellIndex];
  return !heading || Math.abs(box(heading).left - box(cell).left) > 1 ||
      Math.abs(box(heading).right - box(cell).right) > 1 ||
      getComputedStyle(heading).textAlign !== getComputedStyle(cell).textAlign;
}

window.layout = {
  cells: all("article td").length,
  outOfLine: words(all("article td").filter(isOutOfLine)),
  stickingOut: words(all("article, article *:not(pre *, table, table *, .copybtn)").filter(
      (element) => box(element).right > Math.min(column.right, window.innerWidth) + 1)),
  scrolling: words(all("article pre, .table-wrapper").filter(
      (element) => element.scrollWidth > element.clientWidth + 1)),
  tallerThanPaper: all("figure").filter((figure) => box(figure).height > 960).map(
      (figure) => figure.querySelector("img").src),
  missingPictures: all("article img").filter((image) => !image.naturalWidth).map(({src}) => src),
};
