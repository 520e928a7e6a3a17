// Fetches the page again and swaps the parts marked data-live, keeping the reader's place.
const live = document.getElementById("live");
const lost = document.getElementById("lost");
const search = document.getElementById("search");
let answeredAt = new Date(), newest = 0, typing;

function swap(fresh) {
  const mark = (element) => element.id || element.getAttribute("href");
  const focused = mark(document.activeElement);
  for (const open of document.querySelectorAll("details[open]")) {
    fresh.getElementById(open.id)?.setAttribute("open", "");
  }
  for (const part of document.querySelectorAll("[data-live]")) {
    part.replaceWith(fresh.getElementById(part.id));
  }
  document.title = fresh.title;
  if (focused) {
    const same = [...document.querySelectorAll("a, summary")].find((each) => mark(each) === focused);
    same?.focus({ preventScroll: true });
  }
}

async function refresh() {
  const number = ++newest;
  let fresh;
  try {
    // A URL with a login in it cannot be fetched.
    const url = location.origin + location.pathname + location.search;
    const reply = await fetch(url, { signal: AbortSignal.timeout(15000) });
    fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
  } catch {}
  if (number !== newest) return;
  const answered = Boolean(fresh?.querySelector("[data-live]"));
  if (answered) {
    swap(fresh);
    answeredAt = new Date();
  }
  lost.textContent = answered ? ""
    : `The exporter does not answer. This is what it said at ${answeredAt.toLocaleTimeString()}.`;
}

async function keepRefreshing() {
  const isCopying = !getSelection().isCollapsed;
  if (live.checked && !document.hidden && !isCopying) await refresh();
  setTimeout(keepRefreshing, 5000);
}

search?.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(() => {
    history.replaceState(null, "", `?${new URLSearchParams(new FormData(search.form))}`);
    refresh();
  }, 250);
});
document.addEventListener("visibilitychange", () => live.checked && !document.hidden && refresh());
live.parentElement.hidden = false;
setTimeout(keepRefreshing, 5000);
