// Texts and labels go into the page only as text nodes, and never as markup.
const form = document.querySelector("form");
const part = (id) => document.getElementById(id);
const progress = document.querySelector("progress");
const PROBLEMS = { 401: "The API key is wrong.", 503: "The server is busy. Try again in a moment." };

part("address").textContent = new URL("predict", location.href);

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function hue(label) {
  for (const [start, known] of [["pos", 135], ["neg", 0], ["neu", 48]]) {
    if (label.toLowerCase().startsWith(start)) return known;
  }
  return 180 + (150 * about.labels.indexOf(label)) / about.labels.length;
}

function coloured(text, label) {
  const mark = element("mark", text);
  mark.title = label;
  mark.style.setProperty("--hue", hue(label));
  return mark;
}

function markedText(text, results) {
  const characters = Array.from(text); // offsets count code points, and JavaScript's strings do not
  const between = (start, end) => characters.slice(start, end).join("");
  const placed = results.filter((result) => Number.isInteger(result.start));
  const nodes = [];
  let done = 0;
  for (const { start, end, prediction } of placed.sort((a, b) => a.start - b.start)) {
    if (start < done) continue; // one that overlaps another is only listed
    nodes.push(between(done, start), coloured(between(start, end), prediction));
    done = end;
  }
  return [...nodes, between(done)];
}

function listed(result) {
  const item = element("li", "");
  if (about.aspect) item.append(element("strong", result[about.aspect] ?? "(not named)"));
  const shares = Object.entries(result.probabilities)
    .sort((a, b) => b[1] - a[1])
    .slice(0, 5)
    .map(([label, share]) => `${label} ${Math.round(100 * share)}%`);
  const labels = [result.prediction].flat(); // a row may have several, or none
  item.append(...labels.map((label) => coloured(label, label)));
  if (!labels.length) item.append(element("strong", "(none)"));
  item.append(element("span", shares.join(", "), "note"));
  return item;
}

async function predict(row) {
  const headers = { "Content-Type": "application/json" };
  if (part("key")) headers.Authorization = `Bearer ${part("key").value}`;
  const request = { method: "POST", headers, body: JSON.stringify([row]) };
  const response = await fetch("predict", request).catch(() => null);
  if (!response) throw new Error("The server did not answer. Check that it is running, and try again.");
  const body = await response.json().catch(() => null); // a proxy's error is no JSON
  if (response.ok && body) return body;
  const detail = typeof body?.detail === "string" ? body.detail.replace(/^row 1: /, "") : "";
  const sentence = detail.charAt(0).toUpperCase() + detail.slice(1);
  throw new Error(PROBLEMS[response.status] ?? (sentence || `The server failed, with status ${response.status}.`));
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const boxes = [...form.querySelectorAll("textarea")];
  const row = Object.fromEntries(boxes.map((box) => [box.name, box.value]));
  const aspects = (part("aspects")?.value ?? "").split(",").filter((name) => name.trim());
  if (aspects.length) row[about.aspect] = aspects;
  const button = form.querySelector("button");
  for (const id of ["status", "warnings", "marked", "results"]) part(id).replaceChildren();
  Object.assign(part("status"), { textContent: "Reading…", className: "note" });
  button.disabled = true;
  progress.hidden = false;
  try {
    const { results, warnings } = await predict(row);
    if (about.aspect) part("marked").append(...markedText(row[about.document], results));
    part("warnings").append(...warnings.map((warning) => element("p", warning.detail)));
    part("results").append(...results.map(listed));
    const textContent = results.length ? "" : `No ${about.aspect} was found.`;
    Object.assign(part("status"), { textContent, className: "" });
  } catch (error) {
    Object.assign(part("status"), { textContent: error.message, className: "error" });
  } finally {
    button.disabled = false;
    progress.hidden = true;
  }
});
