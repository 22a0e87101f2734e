// One session: its digest, what it was given at each prompt, and all its events.
import { address, to } from "./address.js";
import { button, changed } from "./actions.js";
import { call, caller } from "./api.js";
import { count, empty, figures, h, keyed, link, live, number, region, section, tabs, tag, when } from "./dom.js";
import { eventRow, refLink } from "./events.js";
import { forget } from "./forgetting.js";
import { known, sessionLink, titleOf } from "./known.js";
import { paged, slice } from "./lists.js";

const PAGE = 100;
const OCCASIONS = {
  start: "at the start",
  call: "at a tool call",
  batch: "after a batch",
  "coming prompt": "for a prompt that is not archived yet",
  "unlogged prompt": "for a prompt that the host did not log, such as a slash command",
  "forgotten prompt": "for a prompt that is forgotten",
};

const quote = (event) => eventRow(event, { within: true });

async function digest(session) {
  const { asked, outcomes, files, left_open, turns } = await call("digest", { session });
  const told = [...asked, ...outcomes].sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
  const title = asked.length < turns ? `Asked and answered · the main ones of ${count(turns, "turn")}` : "Asked and answered";
  return [
    section(title, told.length ? told.map(quote) : empty("It has no prompt or reply.")),
    files.length > 0 && section("Files changed", h("ul", files.map((path) => h("li", link(to("files", { path }), path))))),
    left_open.length > 0 && section("Left open", left_open.map(quote)),
  ];
}

function markButton({ key, mark, is_gated }, wanted, label) {
  const use = is_gated ? ", for “tailrecall tune”." : ". No threshold decides on such a pack, so “tailrecall tune” leaves it out.";
  const send = caller();
  const set = (value) => send("mark", { key, mark: value });
  const pressed = button("link", label, async () => {
    await set(mark === wanted ? null : wanted);
    await changed(mark === wanted ? "The mark is off." : `Marked as ${wanted}${use}`, () => set(mark), `${wanted} ${key}`);
  });
  return keyed(`${wanted} ${key}`, Object.assign(pressed, { ariaPressed: String(mark === wanted) }));
}

function packRow(given) {
  const { pack, tokens, silence } = given;
  const facts = [OCCASIONS[given.occasion], when(given.time)].filter(Boolean).map((text) => h("span", text));
  if (!tokens) return h(".row.silent.meta", h("b", "Nothing injected"), silence && h("span", silence), facts);
  const marks = h("span.end", markButton(given, "useful", "Useful"), markButton(given, "noise", "Noise"));
  return h(
    ".row.injected",
    h(".meta", h("b", `Injected ${count(tokens, "token")}`), facts, [...new Set(pack.items.map((each) => each.ref))].map(refLink), marks),
    pack.text ? h("pre", pack.text) : h("p.meta", "What it quoted can no longer be read."),
  );
}

// A step after a batch is nearly always silent, and that needs no row.
const isTelling = (given) => given.tokens > 0 || given.occasion.endsWith("prompt");
const byEvent = (packs) => Map.groupBy(packs.filter(isTelling), (each) => each.after);

function turnRows({ prompt, refs }, after, wasAsked) {
  const given = (prompt ? refs : [null, ...refs]).flatMap((ref) => after.get(ref) ?? []);
  const missed = prompt && wasAsked && !given.some((each) => each.occasion === "prompt");
  const why = h(".row.silent.meta", h("b", "Nothing injected"), h("span", "tailrecall was not asked, or answered too late"));
  return [prompt && eventRow(prompt, { within: true }), missed && why, given.map(packRow)];
}

function prompts(session) {
  // Reading a session's packs is costly, so it is done only when the ledger has grown.
  return live(() => call("ledger_version"), async () => {
    const [{ turns }, { packs }] = await Promise.all([call("prompts", { session }), call("packs", { session })]);
    const after = byEvent(packs);
    const load = async (offset) => {
      const { some, next } = slice(turns, offset, PAGE);
      return { rows: some.map((turn) => turnRows(turn, after, packs.length > 0)), next };
    };
    const notLive = !packs.length && h("p.meta", "No host has asked for a pack in this session, so nothing was injected.");
    return [notLive, await paged(["prompts", session], load, "It has no prompts.")];
  });
}

function costs({ on, receipts, cost, net_saving }) {
  const always = { "Tokens injected": number(cost.injected), "Read back": number(cost.read_back), Cooling: on ? "on" : "off" };
  if (!on && !cost.swaps) return figures(always);
  const cooled = { Receipts: number(receipts.length), Released: number(cost.released), Recomputed: number(cost.recomputed) };
  return figures({ ...always, ...cooled, "Net saving, at your prices": net_saving.toFixed(4) });
}

async function events(session) {
  const [cooling, { packs }] = await Promise.all([call("receipts", { session }), call("packs", { session })]);
  const receipts = new Map(cooling.receipts.map((each) => [each.ref, each.text]));
  const given = byEvent(packs);
  const after = (ref) => (given.get(ref) ?? []).map(packRow);
  const row = (event) => {
    const receipt = receipts.get(event.ref);
    return [eventRow(event, { within: true, actions: receipt && tag("cooled"), extra: receipt && h("pre", receipt) }), after(event.ref)];
  };
  const load = async (offset) => {
    const page = await call("events", { session, offset, limit: PAGE });
    return { rows: [!offset && after(null), page.events.map(row)], next: page.next };
  };
  return [costs(cooling), await paged(["events", session], load, "This session has no events.")];
}

async function receipts(session) {
  const cooling = await call("receipts", { session });
  const rows = cooling.receipts.map(({ ref, text }) => h(".row", h(".meta", refLink(ref)), h("pre", text)));
  return [costs(cooling), rows.length ? rows : empty("Nothing in this session is cooled.")];
}

const PARTS = { digest, prompts, events, receipts };

export async function session(given) {
  // A pack cites a session by the opening of its name.
  const name = known.has(given) ? given : await call("session", { name: given }).then((found) => found.session, () => given);
  if (!known.has(name)) return empty("This session is forgotten, or is not in this workspace.");
  const { first, last, host, branch, parent, relation } = known.get(name);
  const part = Object.hasOwn(PARTS, address().show) ? address().show : "digest";
  const facts = [name, host, branch, `${when(first)} to ${when(last)}`].filter(Boolean).map((text) => h("span", text));
  return [
    h(".bar.heading", h("h3", titleOf(name)), button("link.danger", "Forget session…", () => forget({ session: name }))),
    h(".meta", facts, known.has(parent) && [h("span", `A ${relation} of`), sessionLink(parent)]),
    tabs("Parts", { digest: "Digest", prompts: "Prompts and packs", events: "All events", receipts: "Receipts" }, part),
    await region(() => PARTS[part](name)),
  ];
}
