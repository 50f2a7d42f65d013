const headers = [...document.querySelectorAll("th")];
const names = new Intl.Collator(undefined, { numeric: true });

function compare(one, other) {
  if ("key" in one.dataset) return one.dataset.key - other.dataset.key;
  return names.compare(one.textContent, other.textContent);
}

headers.forEach((header, column) => {
  header.addEventListener("click", () => {
    const reversed = { ascending: "descending", descending: "ascending" }[header.getAttribute("aria-sort")];
    const order = reversed ?? header.dataset.first ?? "ascending";
    const sign = order === "ascending" ? 1 : -1;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", order);
    const body = document.querySelector("tbody");
    const rows = [...body.rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column]));
    rows.forEach((row) => body.append(row));
  });
});
