// Keys, live progress and a few short cuts. Every page and form works without them.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
const parsed = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

// The page at `url`, or null if the server has stopped or refuses it.
async function load(url) {
  const response = await fetch(url).catch(() => null);
  return response?.ok ? parsed(response) : null;
}

// Keys

function move(by) {
  const within = document.activeElement.closest(".pane") ?? document;
  const items = all("[data-item], tbody tr:has(a[href])", within).filter((item) => item.checkVisibility());
  const current = items.findLastIndex((item) => item.contains(document.activeElement));
  const next = current < 0 ? items.find((item) => item.getBoundingClientRect().top >= 0) : items[current + by];
  if (!next) return;
  const target = next.matches("li") ? next : (next.querySelector("a[href]") ?? next);
  if (target === next) next.tabIndex = -1;
  target.focus({ preventScroll: true });
  next.scrollIntoView({ block: next.matches("li") ? "start" : "nearest" });
}

// The first pager of a page is its main one.
const turn = (way) => document.querySelector(".pager")?.querySelector(`[rel=${way}]`)?.click();

function find() {
  const field = document.querySelector("input[data-key='/']");
  if (field) field.select();
  else document.querySelector("a[data-key='/']")?.click();
}

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  ArrowRight: () => turn("next"),
  ArrowLeft: () => turn("prev"),
  "/": find,
};

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") event.target.blur();
  } else if (Object.hasOwn(KEYS, event.key) && !(event.key.startsWith("Arrow") && event.target.matches(".scroll"))) {
    event.preventDefault();
    KEYS[event.key]();
  }
});

// The heat map has no element for each square, so a square is found by where the pointer is.

function squareAt(event) {
  const svg = event.target.closest(".heat svg");
  if (!svg) return null;
  const box = svg.querySelector(".gaps").getBoundingClientRect();
  const section = svg.closest("section");
  const rows = all("li a", svg.closest(".heat"));
  const columns = all("svg a", section);
  const row = rows[Math.floor(((event.clientY - box.top) / box.height) * rows.length)];
  const column = columns[Math.floor(((event.clientX - box.left) / box.width) * columns.length)];
  return row && column ? { row, column, section } : null;
}

function openSquare({ row, column, section }) {
  const url = new URL(column.getAttribute("href"), location);
  if (section.closest("[data-squares]")) url.searchParams.set("candidate", new URL(row.href).searchParams.get("candidate"));
  location.assign(url);
}

addEventListener("pointermove", (event) => {
  const square = squareAt(event);
  if (square) event.target.closest(".heat").title = `${square.row.textContent}\n${square.column.querySelector("title").textContent}`;
});

// Clicks

function cite(number) {
  for (const field of all("input[name=cites]")) {
    field.value = [...new Set([...field.value.split(/[, ]+/).filter(Boolean), number])].join(", ");
  }
  const forms = all("details.verb:has([name=cites])");
  const form = forms.find((details) => details.open) ?? forms[0];
  if (!form) return;
  form.open = true;
  form.querySelector("textarea").focus();
}

addEventListener("click", (event) => {
  const { cite: number, href, back } = event.target.closest("[data-cite], [data-href], [data-back]")?.dataset ?? {};
  const square = squareAt(event);
  if (number) cite(number);
  else if (href) location.assign(href);
  else if (back !== undefined) history.back();
  else if (square) openSquare(square);
});

// An Assessment that is refused keeps its form, and what was typed into it.

addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.verb) return;
  event.preventDefault();
  const button = form.querySelector("button");
  button.disabled = true;
  const body = new URLSearchParams(new FormData(form));
  const response = await fetch(form.action, { method: "POST", body }).catch(() => null);
  if (response?.redirected) {
    const isHere = new URL(response.url).pathname === location.pathname;
    return isHere ? location.reload() : location.assign(response.url);
  }
  const fallback = Object.assign(document.createElement("p"), { className: "notice problem", role: "alert" });
  fallback.textContent = "The viewer did not take it. It may have stopped.";
  form.querySelector(".problem")?.remove();
  button.before((response && (await parsed(response)).querySelector(".problem")) ?? fallback);
  button.disabled = false;
});

// A link to a Message shows all of it. That of a search's hit also quotes the line to mark.

function markLine(within, quote) {
  const text = all(".text", within).map((piece) => piece.firstChild).find((node) => node?.data?.includes(quote));
  if (!text) return null;
  const place = text.data.indexOf(quote);
  const lineEnd = `${text.data}\n`.indexOf("\n", place + quote.length);
  const line = new Range();
  line.setStart(text, Math.max(text.data.lastIndexOf("\n", place) + 1, place - 100));
  line.setEnd(text, Math.min(lineEnd, place + quote.length + 100));
  const mark = document.createElement("mark");
  line.surroundContents(mark);
  return mark;
}

function unfold(quote) {
  // `:target` matches nothing until the page has loaded.
  const target = document.getElementById(location.hash.slice(1));
  if (!target?.closest(".conversation")) return;
  for (const details of all("details", target)) details.open = true;
  target.scrollIntoView();
  if (quote) markLine(target, quote)?.scrollIntoView({ block: "center" });
}

addEventListener("hashchange", () => unfold());
addEventListener("load", () => unfold(new URLSearchParams(location.search).get("quote")));

// A page that is not finished goes on by itself, and keeps its address.

// What is the same stays in place, and with it the focus and whatever has been typed.
function update(old, fresh) {
  if (!old.cloneNode().isEqualNode(fresh.cloneNode())) return old.replaceWith(fresh);
  const [olds, freshes] = [old, fresh].map((node) => [...node.childNodes]);
  freshes.forEach((child, place) => (olds[place] ? update(olds[place], child) : old.append(child)));
  olds.slice(freshes.length).forEach((child) => child.remove());
}

async function goOn(link) {
  const page = await fetch(link.href).then(parsed).catch(() => null);
  const fresh = page?.querySelector("main");
  if (!fresh) return link.classList.add("stalled");
  document.title = page.title;
  update(document.querySelector("main"), fresh);
  const next = document.querySelector("[data-onward]");
  if (next) goOn(next);
  else if (scrollY === 0) document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

all("[data-onward]").forEach(goOn);

// What is live

// Calls `show` with the page at `url` whenever that changes. A slow page is asked for less often.
async function follow(url, selector, show, last) {
  for (;;) {
    const start = performance.now();
    if (!document.hidden) {
      const page = await load(url);
      if (!page) return;
      const part = page.querySelector(selector);
      if (part && part.outerHTML !== last) {
        last = part.outerHTML;
        show(part);
      }
    }
    await pause(Math.max(1500, 10 * (performance.now() - start)));
  }
}

// A part's address names the version that it is of, so it is loaded once. They load in turn, as each reads a board.
const loaded = new Map();
let queue = Promise.resolve();

function fill() {
  for (const place of all("[data-load]")) {
    const url = place.dataset.load;
    if (!loaded.has(url)) loaded.set(url, (queue = queue.then(() => load(url))));
    loaded.get(url).then((page) => page && place.replaceChildren(...page.body.cloneNode(true).childNodes));
  }
}

for (const list of all("[data-live]")) {
  const show = (fresh) => {
    const focused = list.contains(document.activeElement) && document.activeElement.getAttribute("href");
    list.replaceChildren(...fresh.childNodes);
    all("a", list).find((link) => link.getAttribute("href") === focused)?.focus();
    fill();
  };
  follow(list.dataset.live, "[data-live]", show, list.outerHTML);
}

for (const place of all("[data-news]")) {
  let first;
  follow(place.dataset.news, "div", (news) => {
    first ??= news.dataset.version;
    news.querySelector(".newer").hidden = news.dataset.version === first;
    place.replaceChildren(news);
  });
}

document.documentElement.classList.add("has-script");
fill();
