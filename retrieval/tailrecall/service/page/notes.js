import { address } from "./address.js";
import { button, changed } from "./actions.js";
import { call, caller } from "./api.js";
import { field, folded, h, keyed, region, section, tabs, tag } from "./dom.js";
import { discard, drafts, edit } from "./editor.js";
import { close, noteRow, restore } from "./history.js";
import { citations, historyLink, inbox, keptInQuarantine, lookForProposals } from "./inbox.js";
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
  const amend = async (operation, given, message) => {
    const { ref } = await send(operation, { ref: note.ref, ...given });
    await changed(message, () => send("rollback", { ref, replacing: ref }));
  };
  const pin = (pinned) => amend("pin", { pinned }, pinned ? "It is now on every card." : "Unpinned.");
  const hold = (command) => amend("hold_for", { command }, command ? "Such a call will be held, once in a session." : "It holds no call back.");
  const copy = async () => changed(`Copied to ${(await send("copy_note", { ref: note.ref })).path}.`);
  if (note.state === "rejected") return button("link", "Back to the inbox", reopen);
  if (note.restorable) return button("link", "Restore", () => restore(send, note, note));
  return [
    keyed(`edit ${note.ref}`, button("link", "Edit", () => edit(note))),
    keyed(`pin ${note.ref}`, button("link", note.pinned ? "Unpin" : "Pin", () => pin(!note.pinned))),
    note.suggested_command && button("link", `Hold “${note.suggested_command}” back`, () => hold(note.suggested_command)),
    note.command && button("link", "Stop holding", () => hold("")),
    note.worth > 0 && button("link", "Copy to AGENTS.md", copy),
    ["goal", "to-do"].includes(note.kind) && closing("link", "Done", note, "done", "Marked as done."),
    closing("link.danger", "Delete", note, "dropped", "Note deleted."),
  ];
}

function provenance(note) {
  const facts = [`given ${note.given}×`, note.repeats > 0 && `said again ${note.repeats}×`, note.pinned && "pinned", note.command && `holds ${note.command}`];
  return [note.quoted && h("blockquote", note.quoted), h(".meta", facts.filter(Boolean).map((fact) => h("span", fact)))];
}

function list() {
  const [ended, query] = [address().show === "ended", address().q?.trim() ?? ""];
  const load = async (offset) => {
    const page = await call("notebook", { ended, query, offset, limit: 50 });
    return { rows: page.notes.map((note) => noteRow(note, [citations(note), historyLink(note), actionsFor(note)], { extra: provenance(note) })), next: page.next };
  };
  const nothing = ended ? "No note is done, deleted, rejected or expired." : "No notes yet. A note is a preference, decision or fact that should outlive a session.";
  return paged(["notes", ended, query], load, query ? "No note has that text." : nothing);
}

function draftRow(draft) {
  const resume = keyed(`draft ${draft.note?.ref}`, button("link", "Continue", () => edit(draft.note, draft)));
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
      h("div", section("Inbox", waiting), address().show === "ended" && section("Kept in quarantine", await keptInQuarantine())),
    ),
  ];
}
