// A note as a row, its revisions, and what to show when a change collides with another.
import { address } from "./address.js";
import { button, changed, dismiss, refresh, show } from "./actions.js";
import { caller } from "./api.js";
import { difference, folded, h, tag, when } from "./dom.js";

const SHORT_CHARS = 400;
const STATES = { dropped: "deleted", active: "" };

export function noteRow(note, actions, { text, extra } = {}) {
  const tags = [note.kind, note.scope === "user" && "all workspaces", STATES[note.state] ?? note.state, note.scheduled && "scheduled"];
  return h(
    ".row",
    h(
      ".meta",
      tags.map(tag),
      h("span", note.authority.replaceAll("_", " ")),
      h("span", when(note.time)),
      note.valid_from && h("span", `from ${when(note.valid_from)}`),
      note.valid_until && h("span", `until ${when(note.valid_until)}`),
      h("span.end", actions),
    ),
    text ?? folded(note.text),
    extra,
  );
}

// For a ConflictError about the note `ref`: how it stands now, and what `text` would change in that.
export async function collision(call, error, ref, text) {
  if (error.kind !== "ConflictError") throw error;
  const { latest } = await call("revisions", { ref });
  await refresh();
  if (!latest) throw error;
  const compared = await call("compare", { before: latest.text, after: text });
  const content = [
    h("p.error", { role: "alert" }, "This note was changed elsewhere, and nothing was overwritten. It now stands so:"),
    noteRow(latest),
    h("h2", "What you would change in it"),
    difference(compared.difference),
  ];
  return { latest, content };
}

// Runs `change`, which takes the ref of the revision that it may replace. If there is a newer
// one, the person sees it first.
export async function unlessChanged(call, note, replacing, label, change) {
  try {
    await change(replacing);
  } catch (error) {
    const { latest, content } = await collision(call, error, note.ref, note.text);
    if (latest.ref === note.ref || latest.ref === replacing) throw error;
    const insist = button("danger", label, () => unlessChanged(call, note, latest.ref, label, change));
    show("Changed elsewhere", [content, h(".bar", insist, button("", "Cancel", dismiss))]);
  }
}

// `done` gets the ref of the revision that was closed.
export function close(call, note, state, done) {
  const label = state === "done" ? "Mark it as done all the same" : "Delete it all the same";
  return unlessChanged(call, note, note.ref, label, async (ref) => {
    await call("close", { ref, state });
    await done(ref);
  });
}

export function restore(call, note, latest) {
  return unlessChanged(call, note, latest.ref, "Restore it all the same", async (replacing) => {
    const before = (await call("revisions", { ref: note.ref })).latest;
    const { ref } = await call("rollback", { ref: note.ref, replacing });
    const undo = () => (before.state === "active" ? call("rollback", { ref: before.ref, replacing: ref }) : call("close", { ref, state: before.state }));
    await changed("Note restored.", undo, `edit ${ref}`);
  });
}

export async function showHistory(ref) {
  const call = caller();
  const { notes, latest } = await call("revisions", { ref });
  if (address().history !== ref) return;
  function row(note) {
    const change = note.text.length > SHORT_CHARS && note.difference?.some(([kind]) => kind === "added" || kind === "removed");
    const text = change ? [difference(note.difference), h("details", h("summary.meta", "The whole text"), h("p.text", note.text))] : undefined;
    const extra = h(".meta", [note.actor, note.reason].filter(Boolean).join(": "));
    return noteRow(note, note.restorable && button("link", "Restore", () => restore(call, note, latest)), { text, extra });
  }
  show("History", notes.reverse().map(row));
}
