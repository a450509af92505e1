"use strict";
// Opens themes, and lists the reviews that an address such as #reviews?theme=2 selects.
// A review's words enter the page only as text nodes.

const FEELINGS = ["neutral", "praise", "complaint", "request"]; // as in page_reviews.py
const AT_ONCE = 50;
const byId = (id) => document.getElementById(id);
const dialog = byId("list");
const form = byId("filters");
let loading, data, selection;
let cameFromFindings = false;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const ratingText = (value) => counted(value, data.rating.unit.slice(0, -1));

async function load() {
  const packed = atob(byId("packed").textContent);
  const bytes = new Uint8Array(packed.length);
  for (let n = 0; n < packed.length; n++) bytes[n] = packed.charCodeAt(n);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  data = await new Response(stream).json();
  fillControls();
}

function fillControls() {
  const { theme, issue, rating, group, since, until, order } = form.elements;
  const distinct = (column) => [...new Set(column)].filter((value) => value !== null);
  data.themes.forEach((name, number) => theme.add(new Option(name, number)));
  data.issues.forEach(([, name], number) => issue.add(new Option(name, number)));
  if (data.unhappy !== null) {
    const side = data.rating.lower_is_better ? "more" : "less";
    rating.add(new Option(`${ratingText(data.unhappy)} or ${side}`, "unhappy"));
  }
  for (const value of distinct(data.ratings).sort((a, b) => a - b)) {
    rating.add(new Option(ratingText(value), value));
  }
  for (const name of distinct(data.groups).sort()) group.add(new Option(name, name));
  if (data.dates) order.add(new Option("Newest first", "newest"));
  order.add(new Option("As in the file", "file"));
  if (data.rating) order.append(new Option("Lowest rating", "low"), new Option("Highest rating", "high"));
  for (const each of [issue, rating, group]) each.parentNode.hidden = each.length === 1;
  for (const each of [since, until]) each.parentNode.hidden = !data.dates;
  byId("more-filters").open = innerWidth > 600;
}

// Each word, or phrase in quotes, as a pattern that ignores case and the kind of apostrophe.
function searchPatterns(search) {
  return (search.match(/["“”][^"“”]+["“”]?|[^\s"“”]+/g) ?? []).map((each) => {
    const literal = each.replace(/["“”]/g, "").replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
    return new RegExp(literal.replace(/['’]/g, "['’]").replace(/\s+/g, "\\s+"), "giu");
  });
}

function select(asked) {
  const { theme, feeling, issue, rating, group, since, until, line } = asked;
  const ofTheme = theme && theme !== "none";
  const fits = ([own, felt, which]) =>
    (!ofTheme || own === +theme) &&
    (!issue || which === +issue) &&
    (!feeling || FEELINGS[felt] === feeling || (feeling === "complaint" && isAgainst(felt)));
  const isAgainst = (felt) => felt >= FEELINGS.indexOf("complaint");
  const isExplained = ([own, felt]) => own < data.topThemes && isAgainst(felt);
  const ratingFits = (value) => {
    if (value === null || rating !== "unhappy") return value === +rating;
    return data.rating.lower_is_better ? value >= data.unhappy : value <= data.unhappy;
  };
  const patterns = searchPatterns(asked.search);
  const keeps = (n) =>
    (!line || data.lines[n] === +line) &&
    (!rating || ratingFits(data.ratings[n])) &&
    (!group || data.groups[n] === group) &&
    (!since || (data.dates?.[n] ?? "") >= since) &&
    (!until || (data.dates?.[n] ?? "never") <= until) &&
    (!(ofTheme || feeling || issue) || data.marks[n].some(fits)) &&
    (theme !== "none" || !data.marks[n].some(isExplained)) &&
    patterns.every((pattern) => data.texts[n].search(pattern) >= 0);
  const found = [...data.texts.keys()].filter(keeps);
  const key = {
    newest: (n) => -(Date.parse(data.dates[n]) || -Infinity),
    low: (n) => data.ratings[n] ?? Infinity,
    high: (n) => -(data.ratings[n] ?? -Infinity),
    file: () => 0,
  }[asked.order];
  const keys = new Float64Array(data.texts.length);
  for (const n of found) keys[n] = key(n);
  found.sort((a, b) => keys[a] - keys[b] || data.lines[a] - data.lines[b]);
  return { found, patterns, marked: (mark) => fits(mark) && (ofTheme || mark[1] > 0) };
}

// A review's whole text, with the chosen statements marked and the searched words in bold.
function markedText(text, marks) {
  // Python counts an emoji as one character, and JavaScript as two.
  const place = (characters) => [...text].slice(0, characters).join("").length;
  const spans = marks.map(([, felt, , start, end]) => [place(start), place(end), FEELINGS[felt]]);
  const hits = selection.patterns.flatMap((pattern) =>
    [...text.matchAll(pattern)].map((hit) => [hit.index, hit.index + hit[0].length]),
  );
  const cuts = new Set([0, text.length, ...[...spans, ...hits].flatMap((each) => each.slice(0, 2))]);
  const places = [...cuts].sort((a, b) => a - b);
  const paragraph = element("p");
  paragraph.dir = "auto";
  places.slice(0, -1).forEach((start, n) => {
    const covers = ([first, last]) => first <= start && start < last;
    let piece = text.slice(start, places[n + 1]);
    if (hits.some(covers)) piece = element("b", "", piece);
    const span = spans.find(covers);
    paragraph.append(span ? element("mark", span[2], piece) : piece);
  });
  return paragraph;
}

function reviewItem(n) {
  const marks = data.marks[n].filter(selection.marked);
  const rating = data.ratings?.[n] ?? null;
  const facts = [data.dates?.[n], data.groups?.[n], `${data.lineWord} ${data.lines[n]}`];
  const head = element("p", "facts", ...facts.filter(Boolean).map((each) => element("span", "", each)));
  if (rating !== null) head.prepend(element("b", "", ratingText(rating)));
  const tags = new Map(marks.map(([theme, felt]) => [`${data.themes[theme]}: ${FEELINGS[felt]}`, felt]));
  const labels = [...tags].map(([text, felt]) => element("span", `tag ${FEELINGS[felt]}`, text));
  return element("li", "", head, markedText(data.texts[n], marks), element("p", "tags", ...labels));
}

function showMore() {
  const results = byId("results");
  const shown = results.children.length;
  results.append(...selection.found.slice(shown, shown + AT_ONCE).map(reviewItem));
  const left = selection.found.length - results.children.length;
  byId("more").hidden = !left;
  byId("more").textContent = `Show more (${left.toLocaleString("en")} left)`;
}

// The filters in words, since they are folded away on a phone and in print.
function chosenText(asked) {
  const chosen = [...form.querySelectorAll("label > *")]
    .filter((control) => control.value && control.name !== "order")
    .map((control) => {
      const value = control.selectedOptions?.[0].text ?? control.value;
      return `${control.parentNode.firstChild.data}: ${value}`;
    });
  if (asked.search) chosen.push(`Search: ${asked.search}`);
  if (asked.line) chosen.push(`Only ${data.lineWord} ${asked.line}`);
  return chosen.join(" · ");
}

function showReviews() {
  const { theme, issue } = form.elements;
  data.issues.forEach(([own], number) => {
    const option = issue.options[number + 1];
    option.hidden = option.disabled = theme.value !== "" && own !== +theme.value;
    if (option.hidden && option.selected) issue.value = "";
  });
  const asked = Object.fromEntries(new FormData(form));
  selection = select(asked);
  byId("found").textContent = counted(selection.found.length, "review");
  byId("chosen").textContent = chosenText(asked);
  byId("clear").hidden = !byId("chosen").textContent;
  byId("results").replaceChildren();
  showMore();
  const given = Object.entries(asked).filter(([, value]) => value);
  history.replaceState(null, "", `#reviews?${new URLSearchParams(given)}`);
}

const isList = () => dialog && location.hash.startsWith("#reviews");

async function follow() {
  if (!isList()) {
    dialog?.close();
    const target = byId(location.hash.slice(1));
    if (target?.matches("details")) target.open = true;
    return;
  }
  if (!dialog.open) dialog.showModal();
  try {
    await (loading ??= load());
  } catch {
    byId("found").textContent = "This browser cannot unpack the reviews. Try a newer one.";
    return;
  }
  if (!isList()) return;
  const asked = new URLSearchParams(location.hash.split("?")[1]);
  for (const control of form.elements) {
    control.value = asked.get(control.name) ?? "";
    if (control.selectedIndex < 0) control.selectedIndex = 0;
  }
  showReviews();
  dialog.scrollTop = 0;
}

function leaveList() {
  if (cameFromFindings) return history.back();
  history.replaceState(null, "", "#");
  dialog.close();
}

addEventListener("hashchange", () => {
  if (!dialog?.open) cameFromFindings = true;
  follow();
});
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#theme-']");
  if (link) byId(link.hash.slice(1)).open = true; // also if the address stays the same
});

let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details.theme:not([open])")];
  for (const each of folded) each.open = true;
});
addEventListener("afterprint", () => {
  for (const each of folded) each.open = false;
});

if (dialog) {
  byId("back").addEventListener("click", leaveList);
  byId("more").addEventListener("click", showMore);
  byId("clear").addEventListener("click", (event) => {
    event.preventDefault();
    history.replaceState(null, "", "#reviews?");
    follow();
  });
  dialog.addEventListener("close", () => isList() && !dialog.open && leaveList());
  form.addEventListener("submit", (event) => event.preventDefault());
  for (const kind of ["input", "change"]) {
    form.addEventListener(kind, (event) => {
      if (!data || (kind === "change") !== event.target.matches("select")) return;
      form.elements.line.value = "";
      showReviews();
    });
  }
}
follow();
