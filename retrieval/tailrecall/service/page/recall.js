import { call } from "./api.js";
import { count, empty, fill, h, number } from "./dom.js";
import { eventRow, refButton } from "./events.js";

const asked = { query: "", budget: 900 };
const HINT = "Ask what an agent might ask, and see the exact block that it would be given.";

function marked(text, words) {
  if (!words.length) return text;
  const longestFirst = words.toSorted((a, b) => b.length - a.length);
  const exact = longestFirst.map((word) => (/^\w+$/.test(word) ? `\\b${word}\\b` : word));
  // The words hold only letters and digits, so they need no escaping.
  return text.split(new RegExp(`(${exact.join("|")})`)).map((part, n) => (n % 2 ? h("mark", part) : part));
}

function hitRow(hit) {
  const parts = Object.entries(hit.parts).filter(([name, part]) => Math.abs(part) >= 0.05 || name === "words" || name === "meaning");
  const signed = ([name, part]) => h("span", `${name.replace("_", " ")} ${part < 0 ? "−" : "+"}${Math.abs(part).toFixed(2)}`);
  return eventRow(hit, {
    text: marked(hit.text, hit.matched),
    extra: h(".meta", parts.map(signed)),
    actions: [hit.seen > 1 && h("span", `seen ${hit.seen}×`), h("b", hit.score.toFixed(2))],
  });
}

function result(pack) {
  const notices = [pack.notice, ...Object.entries(pack.left_out).map(([name, why]) => `${name} was left out: ${why}`)];
  const warnings = notices.filter(Boolean).map((text) => h("p.meta", text));
  if (!pack.text && !pack.dropped.length) return [warnings, empty("Nothing in this workspace matches.")];
  const reasons = Map.groupBy(pack.dropped, (each) => each.reason);
  return [
    warnings,
    h(
      ".columns",
      h("section", h("h2", `Pack · ${number(pack.tokens)} of ${number(asked.budget)} tokens`), pack.text ? h("pre", pack.text) : empty("Nothing fits this budget.")),
      h(
        "section",
        h("h2", count(pack.items.length, "hit")),
        pack.items.map(hitRow),
        h("h2", `${number(pack.dropped.length)} dropped`),
        [...reasons].map(([reason, some]) => h(".row.meta", h("span", reason), some.map((each) => refButton(each.ref)))),
      ),
    ),
  ];
}

export async function recall() {
  const results = h("div");
  const shown = h("output");
  let latest, timer;
  async function ask() {
    const mine = (latest = Symbol());
    const content = asked.query.trim()
      ? await call("recall", { ...asked, explain: true }).then(result, (error) => h("p.error", { role: "alert" }, error.message))
      : empty(HINT);
    if (mine === latest) fill(results, content);
  }
  function changed() {
    Object.assign(asked, { query: query.value, budget: slider.valueAsNumber });
    shown.value = `${number(asked.budget)} tokens`;
    clearTimeout(timer);
    timer = setTimeout(ask, 120);
  }
  const query = h("input", { type: "search", value: asked.query, ariaLabel: "Query", placeholder: "Ask the archive  ( / )", oninput: changed });
  const slider = h("input", { type: "range", min: 50, max: 4000, step: 50, value: asked.budget, ariaLabel: "Budget", oninput: changed });
  shown.value = `${number(asked.budget)} tokens`;
  await ask();
  return [h(".bar", query, h("label", "Budget", slider, shown)), results];
}
