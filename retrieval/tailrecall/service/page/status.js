import { call, post } from "./api.js";
import { button, count, figures, fill, h, number, paged, refresh, table, when } from "./dom.js";
import { refButton } from "./events.js";

const POLL_MS = 3000;
const PAGE = 50;

function changeRow({ time, actor, kind, key, session, data }, undone) {
  const refs = [data.ref ?? [], data.refs ?? [], (data.receipts ?? []).map((each) => each.ref)].flat();
  const details = [session || data.session, data.name, data.state, data.tokens && count(data.tokens, "token"), data.purged && "purged", data.reason, data.error];
  const undo = async () => {
    await call("unforget", { undo: key });
    refresh();
  };
  return h(
    ".row.meta",
    h("span", when(time)),
    h("span", actor || "log"),
    h("b", kind === "step" ? "injected" : kind),
    [...details, ...Object.keys(data.sessions ?? {}).slice(0, 3)].filter(Boolean).map((text) => h("span", text)),
    refs.slice(0, 8).map(refButton),
    kind === "forget" && !data.purged && !undone.has(key) && h("span.end", button("link", "Undo", undo)),
  );
}

function counts(status) {
  const { vectors, highlights, model } = status;
  return [
    figures({
      Events: number(status.workspaces[status.workspace] ?? 0),
      Sessions: number(status.sessions),
      Passages: number(status.passages),
      "Events in the store": number(status.events),
    }),
    h("h2", "Embedding"),
    model && h("progress", { value: vectors, max: highlights || 1, ariaLabel: "Embedding" }),
    h("p.meta", model ? `${number(vectors)} of ${count(highlights, "highlight")} · ${model}` : "No model is set, so recall uses words only."),
    status.notice && h("p.meta", status.notice),
  ];
}

export async function status() {
  const [first, latency] = await Promise.all([call("status"), post("latency")]);
  const live = h("div", counts(first));
  const poll = (last) =>
    last.model && last.vectors < last.highlights && setTimeout(async () => {
      const next = live.isConnected && !document.hidden ? await call("status").catch(() => null) : last;
      if (!next || !live.isConnected) return;
      fill(live, counts(next));
      poll(next);
    }, POLL_MS);
  poll(first);

  const routes = Object.entries(latency).filter(([route]) => route.startsWith("/v1/") && !route.includes("sign-in"));
  const skipped = await paged(async (offset) => {
    const rows = first.skipped.slice(offset, offset + PAGE).map((each) => h(".row.meta", `${each.path}:${each.line}`, h("b", each.reason)));
    return { rows, next: offset + PAGE < first.skipped.length && offset + PAGE };
  }, "Every record of every log was read.");
  const undone = new Set();
  const audit = await paged(async (offset) => {
    const { changes, next } = await call("audit", { offset, limit: PAGE });
    for (const change of changes) if (change.kind === "undo") undone.add(change.data.forget);
    return { rows: changes.map((change) => changeRow(change, undone)), next };
  }, "Nothing has been changed or injected yet.");
  return h(
    ".columns",
    h(
      "section",
      live,
      h("h2", "Skipped records"),
      skipped,
      h("h2", "Latency since the service started"),
      table(["Route", "Requests", "p50 ms", "p95 ms"], routes.map(([route, each]) => [route, each.n, each.p50, each.p95])),
    ),
    h("section", h("h2", "Audit trail"), audit),
  );
}
