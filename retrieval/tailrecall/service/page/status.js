import { address } from "./address.js";
import { button, changed } from "./actions.js";
import { call, caller, post } from "./api.js";
import { count, field, figures, h, live, number, section, table, when } from "./dom.js";
import { refLink } from "./events.js";
import { known, sessionLink } from "./known.js";
import { paged, slice } from "./lists.js";

const PAGE = 50;

function changeRow({ time, actor, kind, action, key, session, data, title, can_undo }) {
  const send = caller();
  const refs = [data.ref ?? [], data.refs ?? [], (data.receipts ?? []).map((each) => each.ref)].flat();
  const sessions = [session || data.session, ...Object.keys(data.sessions ?? {}).slice(0, 3)].filter(Boolean);
  const details = [!title && data.name, kind === "token" && data.state, data.operation, data.tokens && count(data.tokens, "token"), data.reason, data.error];
  const undo = async () => {
    await send("unforget", { undo: key });
    await changed("It is back.");
  };
  return h(
    ".row.meta",
    h("span", when(time)),
    h("span", actor || "log"),
    h("b", action),
    sessions.map((name) => (known.has(name) ? sessionLink(name) : h("span", name))),
    details.filter(Boolean).map((text) => h("span", text)),
    refs.slice(0, 8).map(refLink),
    title && h("span", `“${title}”`),
    can_undo && h("span.end", button("link", "Undo", undo)),
  );
}

function auditTrail() {
  const wanted = address().q?.trim().toLowerCase() ?? "";
  const load = async (offset) => {
    const { changes, next } = await call("audit", { offset, limit: wanted ? 10 * PAGE : PAGE });
    const rows = changes.map(changeRow).filter((row) => row.textContent.toLowerCase().includes(wanted));
    return { rows, next, needed: !rows.length };
  };
  return paged(["audit", wanted], load, wanted ? "No change has that text." : "Nothing has been changed or injected yet.");
}

function unread({ refused, skipped }) {
  const faults = [...Object.entries(refused), ...skipped.map((each) => [`${each.path}:${each.line}`, each.reason])];
  const load = async (offset) => {
    const { some, next } = slice(faults, offset, PAGE);
    return { rows: some.map(([place, reason]) => h(".row.meta", place, h("b", reason))), next };
  };
  return paged("unread", load, "No log, record or note’s file has been left out.");
}

async function archive(status) {
  const { vectors, highlights, model } = status;
  return [
    figures({
      Events: number(status.workspaces[status.workspace] ?? 0),
      Sessions: number(status.sessions),
      Passages: number(status.passages),
      "Events in the store": number(status.events),
    }),
    section(
      "Embedding",
      model && h("progress", { value: vectors, max: highlights || 1, ariaLabel: "Embedding" }),
      h("p.meta", model ? `${number(vectors)} of ${count(highlights, "highlight")} · ${model}` : "No model is set, so recall uses words only."),
      status.notice && h("p.meta", status.notice),
    ),
    section("Not read", await unread(status)),
  ];
}

function latency(routes) {
  const rows = Object.entries(routes).filter(([route]) => route.startsWith("/v1/") && !/sign-in|hello/.test(route));
  return table(["Route", "Requests", "p50 ms", "p95 ms"], rows.map(([route, each]) => [route, each.n, each.p50, each.p95]));
}

export async function status() {
  const [counts, timings, changes] = await Promise.all([
    live(() => call("status"), archive),
    live(() => post("latency"), latency),
    live(() => call("audit", { limit: 1 }), auditTrail),
  ]);
  const filter = field("input", "q", { type: "search", ariaLabel: "Filter", placeholder: "An action, a session or a note  ( / )" }, changes.redraw);
  return h(".columns", h("div", counts, section("Latency of each route’s last 500 requests", timings)), section("Audit trail", h(".bar", filter), changes));
}
