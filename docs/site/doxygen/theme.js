// Follows the book's choice of light or dark. Paper is light.
{
  const use = (theme) => { document.documentElement.className = `${theme}-mode`; };
  const useChoice = () => use(localStorage.getItem("theme") || "auto");
  useChoice();
  window.addEventListener("beforeprint", () => use("light"));
  window.addEventListener("afterprint", useChoice);
}
