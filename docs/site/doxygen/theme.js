// Follows the book's choice of light or dark.
{
  const theme = localStorage.getItem("theme");
  if (theme && theme !== "auto") document.documentElement.classList.add(`${theme}-mode`);
}
