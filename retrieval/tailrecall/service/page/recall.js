import { address } from "./address.js";
import { call } from "./api.js";
import { count, empty, field, h, marked, number, region, section, tag } from "./dom.js";
import { eventRow, refLink } from "./events.js";
import { known } from "./known.js";
import { downloadLink, saveButton } from "./questions.js";

const HINT = "Ask what an agent might ask, and see what its recall tool would return, or what that prompt would get unasked.";
const NO_HISTORY = "This workspace has no sessions yet. “tailrecall ingest” reads your agents’ logs; other projects are in the list above.";

function hitRow(hit) {
  const parts = Object.entries(hit.parts);
  const telling = parts.toSorted(([, one], [, other]) => Math.abs(other) - Math.abs(one)).filter(([name], place) => place < 8 || name === "words");
  const signed = ([name, part]) => h("span", `${name.replaceAll("_", " ")} ${part < 0 ? "−" : "+"}${Math.abs(part).toFixed(2)}`);
  return eventRow(hit, {
    text: marked(hit.text, hit.matched),
    extra: h(".meta", telling.map(signed)),
    actions: [saveButton(hit.ref), hit.quarantined && tag("quarantined"), hit.seen > 1 && h("span", `seen ${hit.seen}×`), parts.length > 0 && h("b", hit.score.toFixed(2))],
  });
}

function result(pack, budget) {
  const notices = [pack.notice, ...Object.entries(pack.left_out).map(([name, why]) => `${name} was left out: ${why}`)];
  const warnings = notices.filter(Boolean).map((text) => h("p.meta", text));
  if (pack.silence) return [warnings, empty(`Nothing would be injected: ${pack.silence}.`)];
  if (!pack.text && !pack.dropped.length) return [warnings, empty("Nothing in this workspace matches.")];
  const reasons = Map.groupBy(pack.dropped, (each) => each.reason);
  return [
    warnings,
    h(
      ".columns",
      section(`Pack · ${number(pack.tokens)} of ${number(budget)} tokens`, pack.text ? h("pre", pack.text) : empty("Nothing fits this budget.")),
      section(
        count(pack.items.length, "hit"),
        pack.items.map(hitRow),
        h("h2", `${number(pack.dropped.length)} dropped`),
        [...reasons].map(([reason, some]) => h(".row.meta", h("span", reason), some.map((each) => refLink(each.ref)))),
      ),
    ),
  ];
}

export async function recall() {
  const settings = await call("settings");
  const budget = () => Number(address().budget ?? settings.budget);
  const shown = h("output");
  const results = await region(async () => {
    const [query, tokens] = [address().q?.trim(), budget()];
    shown.value = `${number(tokens)} tokens`;
    if (!query) return empty(known.size ? HINT : NO_HISTORY);
    const asked = { query, budget: tokens };
    return result(await (address().as === "prompt" ? call("preview", asked) : call("recall", { ...asked, explain: true })), tokens);
  });
  const query = field("input", "q", { type: "search", ariaLabel: "Query", placeholder: "Ask the archive  ( / )" }, results.redraw);
  const range = { type: "range", min: 0, max: Math.max(4000, budget()), step: budget() % 10 ? 1 : 10, value: budget(), ariaLabel: "Budget" };
  const ways = [h("option", { value: "" }, "As the tool’s question"), h("option", { value: "prompt" }, "As a prompt")];
  return [h(".bar", query, field("select", "as", { ariaLabel: "Asked" }, results.redraw, ways), h("label", "Budget", field("input", "budget", range, results.redraw), shown), downloadLink()), results];
}
