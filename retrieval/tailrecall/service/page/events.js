// An event as a row.
import { h, linkHere, when } from "./dom.js";
import { known, sessionLink } from "./known.js";

export const refLink = (ref) => linkHere("a.ref", { ref }, ref);
const isNote = (event) => event.session.startsWith("tailrecall-note:");

function source(event) {
  if (isNote(event)) return `note: ${event.target.split(" ")[0]}`;
  if (!event.tool) return event.speaker ?? (event.delegated ? "agent" : event.role);
  const what = event.role === "tool" ? `${event.tool} ${(event.target ?? "").slice(0, 70)}` : `call ${event.tool}`;
  return what + (event.failed ? " (failed)" : "");
}

// `within` says that the row stands under its session's name already.
export function eventRow(event, { text, extra, actions, within } = {}) {
  const cut = event.chars > [...event.text].length;
  const session = !within && !isNote(event) && (known.has(event.session) ? sessionLink(event.session) : h("span", event.session));
  return h(
    ".row",
    h(".meta", refLink(event.ref), h("span", source(event)), h("span", when(event.time)), session, h("span.end", actions)),
    h(event.tool || event.role === "tool" ? "p.text.code" : "p.text", text ?? event.text + (cut ? "…" : "")),
    extra,
  );
}
