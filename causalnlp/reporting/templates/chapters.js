// Opens the chapter that a link names, and shows the table of differences that is chosen.
addEventListener("click", (event) => {
  const link = event.target.closest("nav a");
  if (link) document.getElementById(link.hash.slice(1)).open = true;
});
for (const root of document.querySelectorAll(".differences")) {
  root.querySelector("select").addEventListener("change", ({ target }) => {
    root.querySelectorAll(".choice").forEach((table, n) => (table.hidden = n !== target.selectedIndex));
  });
}
