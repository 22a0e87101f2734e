import { call } from "./api.js";
import { button, count, empty, figures, fill, h, number, paged, when } from "./dom.js";
import { eventRow, forget, refButton } from "./events.js";

const PAGE = 100;
const MOST_CHANGES = 100_000;

const injection = ({ time, data }) =>
  h(".row.injected.meta", h("b", `Injected ${count(data.tokens, "token")}`), h("span", when(time)), [...data.refs, ...data.listed].map(refButton));

function costs({ on, receipts, cost, net_saving }) {
  if (!on && !cost.swaps) return figures({ "Tokens injected": number(cost.injected), "Read back": number(cost.read_back), Cooling: "off" });
  return figures({
    "Tokens injected": number(cost.injected),
    "Read back": number(cost.read_back),
    Cooling: on ? "on" : "off",
    Receipts: number(receipts.length),
    Released: number(cost.released),
    Recomputed: number(cost.recomputed),
    "Net saving, at your prices": net_saving.toFixed(4),
  });
}

async function timeline(session) {
  const [cooling, { changes }] = await Promise.all([call("receipts", { session }), call("audit", { session, limit: MOST_CHANGES })]);
  const receipts = new Map(cooling.receipts.map((each) => [each.ref, each.text]));
  const steps = Map.groupBy(changes.filter((each) => each.kind === "step").reverse(), (each) => each.data.after);
  const after = (ref) => (steps.get(ref) ?? []).map(injection);
  const row = (event) => {
    const receipt = receipts.get(event.ref);
    return [eventRow(event, { actions: receipt && h("span.tag", "cooled"), extra: receipt && h("pre", receipt) }), ...after(event.ref)];
  };
  const events = await paged(async (offset) => {
    const page = await call("events", { session, offset, limit: PAGE });
    return { rows: [offset ? [] : after(""), ...page.events.map(row)], next: page.next };
  }, "This session has no events.");
  return [h(".bar", h("h3", session), button("link.danger", "Forget session…", () => forget({ session }))), costs(cooling), events];
}

export async function sessions() {
  const detail = h("section");
  let current, first;
  async function open(row, session) {
    if (current) current.ariaCurrent = null;
    (current = row).ariaCurrent = "true";
    const content = await timeline(session);
    if (current === row) fill(detail, content);
  }
  const list = await paged(async (offset) => {
    const page = await call("sessions", { offset, limit: 50 });
    const rows = page.sessions.map(({ session, events, last }) => {
      const row = h(".row", button("link.text", session, () => open(row, session)), h(".meta", h("span", when(last)), h("span", count(events, "event"))));
      first ??= [row, session];
      return row;
    });
    return { rows, next: page.next };
  });
  if (!first) return empty("No sessions yet. “tailrecall ingest” reads your agents’ logs, and “tailrecall install HOST” keeps them coming.");
  await open(...first);
  return h(".columns.listed", h("section", list), detail);
}
