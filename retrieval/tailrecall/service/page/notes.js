import { address } from "./address.js";
import { button, changed } from "./actions.js";
import { call, caller } from "./api.js";
import { field, folded, h, keyed, region, section, tabs, tag } from "./dom.js";
import { discard, drafts, edit } from "./editor.js";
import { close, noteRow, restore } from "./history.js";
import { citations, historyLink, inbox, lookForProposals } from "./inbox.js";
import { paged } from "./lists.js";

function closing(style, label, note, state, message) {
  const send = caller();
  const done = (ref) => changed(message, () => send("rollback", { ref, replacing: ref }));
  return button(style, label, () => close(send, note, state, done));
}

function actionsFor(note) {
  const send = caller();
  const reopen = async () => {
    await send("reopen", { ref: note.ref });
    await changed("It is back in the inbox.", () => send("reject", { ref: note.ref }));
  };
  if (note.state === "rejected") return button("link", "Back to the inbox", reopen);
  if (note.restorable) return button("link", "Restore", () => restore(send, note, note));
  return [
    keyed(`edit ${note.ref}`, button("link", "Edit", () => edit(note))),
    ["goal", "to-do"].includes(note.kind) && closing("link", "Done", note, "done", "Marked as done."),
    closing("link.danger", "Delete", note, "dropped", "Note deleted."),
  ];
}

function list() {
  const [ended, query] = [address().show === "ended", address().q?.trim() ?? ""];
  const load = async (offset) => {
    const page = await call("notebook", { ended, query, offset, limit: 50 });
    return { rows: page.notes.map((note) => noteRow(note, [citations(note), historyLink(note), actionsFor(note)])), next: page.next };
  };
  const nothing = ended ? "No note is done, deleted, rejected or expired." : "No notes yet. A note is a preference, decision or fact that should outlive a session.";
  return paged(["notes", ended, query], load, query ? "No note has that text." : nothing);
}

function draftRow(draft) {
  const resume = keyed(`draft ${draft.note?.ref}`, button("link", "Continue", () => edit(draft.note)));
  const actions = h("span.end", resume, button("link.danger", "Discard", () => discard(draft)));
  return h(".row", h(".meta", tag(draft.note ? "unsaved edit" : "unsaved note"), actions), folded(draft.text));
}

export async function notes() {
  const [held, waiting] = await Promise.all([region(list), inbox()]);
  return [
    h(
      ".bar",
      button("primary", "New note", () => edit()),
      field("input", "q", { type: "search", ariaLabel: "Filter", placeholder: "Text in a note  ( / )" }, held.redraw),
      keyed("distil", button("", "Look for proposals", lookForProposals)),
    ),
    drafts().length > 0 && section("Drafts", drafts().map(draftRow)),
    h(
      ".columns",
      section("Notes", tabs("Which notes", { "": "Current", ended: "Ended" }, address().show ?? ""), held),
      section("Inbox", waiting),
    ),
  ];
}
