// An event as a row, its original among its neighbours, and forgetting.
import { call, state } from "./api.js";
import { button, count, dismiss, h, notify, refresh, show, when } from "./dom.js";

const SHOWN_CHARS = 200_000;

export const refButton = (ref) => button("link.ref", ref, () => showOriginal(ref));

function source(event) {
  if (event.session.startsWith("tailrecall-note:")) return `note: ${event.target.split(" ")[0]}`;
  if (!event.tool) return event.speaker ?? (event.delegated ? "agent" : event.role);
  const what = event.role === "tool" ? `${event.tool} ${(event.target ?? "").slice(0, 70)}` : `call ${event.tool}`;
  return what + (event.failed ? " (failed)" : "");
}

export function eventRow(event, { text, extra, actions } = {}) {
  const cut = event.chars > [...event.text].length;
  return h(
    ".row",
    h(".meta", refButton(event.ref), h("span", source(event)), h("span", when(event.time)), h("span.end", actions)),
    h(event.tool || event.role === "tool" ? "p.text.code" : "p.text", text ?? event.text + (cut ? "…" : "")),
    extra,
  );
}

async function showOriginal(ref) {
  const whole = await call("read", { ref });
  const remote = ref.includes(":");
  const { events } = remote ? { events: [whole] } : await call("around", { ref });
  const original = eventRow({ ...whole, text: whole.text.slice(0, SHOWN_CHARS) }, {
    extra: whole.text.length > SHOWN_CHARS && h(".meta", `For the rest, run: tailrecall read ${ref}`),
    actions: !remote && button("link.danger", "Forget…", () => forget({ ref })),
  });
  original.ariaCurrent = "true";
  show(`Original ${ref}`, events.map((event) => (event.ref === ref ? original : eventRow(event))));
  original.scrollIntoView({ block: "nearest" });
}

export async function forget(target) {
  const preview = await call("forget", target);
  const what = `${count(preview.events, "event")} and ${count(preview.notes, "note")}`;
  const override = preview.receipts.length > 0;
  async function apply() {
    const { workspace } = state;
    const { undo } = await call("forget", { ...target, apply: true, override });
    dismiss();
    refresh();
    notify(
      `Forgot ${what}.`,
      button("", "Undo", async () => {
        await call("unforget", { workspace, undo });
        notify();
        refresh();
      }),
    );
  }
  show(
    `Forget ${what}?`,
    h("p", "They will be hidden from every recall. This can be undone."),
    override && h("p.error", `${count(preview.receipts.length, "receipt")} in a live session will stop working.`),
    preview.mentions.length > 0 && h("p.meta", "The text stays in:", preview.mentions.slice(0, 20).map(refButton)),
    Object.entries(preview.samples).map(([ref, text]) => h(".row", h(".meta", ref), h("p.text", text))),
    h(".bar", button("danger", override ? "Forget anyway" : "Forget", apply), button("", "Cancel", dismiss)),
  );
}
