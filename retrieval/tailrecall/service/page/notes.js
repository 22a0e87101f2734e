import { call } from "./api.js";
import { button, dismiss, empty, fill, h, notify, paged, refresh, show, when } from "./dom.js";
import { eventRow, refButton } from "./events.js";

const KINDS = ["fact", "preference", "decision", "lesson", "asset", "goal", "to-do"];
const SHOWN_CHARS = 2000;

const acting = (route, body) => async () => {
  await call(route, body);
  dismiss();
  notify();
  refresh();
};

function noteRow(note, actions, extra) {
  const tags = [note.kind, note.scope === "user" && "all workspaces", note.state !== "active" && note.state];
  return h(
    ".row",
    h(
      ".meta",
      tags.filter(Boolean).map((tag) => h("span.tag", tag)),
      h("span", note.authority.replaceAll("_", " ")),
      h("span", when(note.time)),
      note.valid_until && h("span", `until ${when(note.valid_until)}`),
      h("span.end", actions),
    ),
    h("p.text", note.text.slice(0, SHOWN_CHARS), note.text.length > SHOWN_CHARS && "…"),
    extra,
  );
}

function edit(note) {
  const options = (values, value) => values.map((each) => h("option", { selected: each === value }, each));
  const text = h("textarea", { value: note?.text ?? "", ariaLabel: "Text" });
  const kind = h("select", { ariaLabel: "Kind" }, options(KINDS, note?.kind));
  const scope = h("select", { ariaLabel: "Scope", disabled: Boolean(note) }, options(["workspace", "user"], note?.scope));
  const collision = h("div");
  async function save(base) {
    const { ref: supersedes, citations, valid_from, valid_until } = base ?? {};
    try {
      await acting("remember", { text: text.value, kind: kind.value, scope: scope.value, supersedes, citations, valid_from, valid_until })();
    } catch (error) {
      if (error.kind !== "ConflictError") throw error;
      const theirs = (await call("history", { ref: note.ref })).notes.findLast((each) => each.state !== "proposed" && each.state !== "rejected");
      const mine = button("link", "Replace it with mine", () => save(theirs.state === "active" ? theirs : undefined));
      fill(collision, h("p.error", { role: "alert" }, "This note was changed elsewhere. Nothing was overwritten; it now stands so:"), noteRow(theirs, mine));
    }
  }
  show(note ? "Edit note" : "New note", text, collision, h(".bar", kind, scope, button("primary", "Save", () => save(note))));
}

async function showHistory(note) {
  const { notes } = await call("history", { ref: note.ref });
  const restore = (each) => ["superseded", "dropped", "done"].includes(each.state) && button("link", "Restore", acting("rollback", { ref: each.ref }));
  show("History", notes.reverse().map((each) => noteRow(each, restore(each), h(".meta", [each.actor, each.reason].filter(Boolean).join(": ")))));
}

async function showCitations(note) {
  const { events } = await call("expand", { ref: note.ref });
  show("Citations", events.length ? events.map((event) => eventRow(event)) : empty("What it cites can no longer be read."));
}

const citations = (note) => note.citations.length > 0 && button("link", "Citations", () => showCitations(note));

async function close(note, state) {
  await acting("close", { ref: note.ref, state })();
  notify(state === "done" ? "Marked as done." : "Note deleted.", button("", "Undo", acting("rollback", { ref: note.ref })));
}

const actions = (note) => [
  citations(note),
  button("link", "History", () => showHistory(note)),
  button("link", "Edit", () => edit(note)),
  ["goal", "to-do"].includes(note.kind) && button("link", "Done", () => close(note, "done")),
  button("link.danger", "Delete", () => close(note, "dropped")),
];

async function inboxPage(offset) {
  const page = await call("inbox", { offset, limit: 50 });
  const verdicts = ({ ref }, accept) => [button("link", accept, acting("accept", { ref })), button("link.danger", "Reject", acting("reject", { ref }))];
  const replaces = (note) => note.supersedes.length > 0 && h(".meta", "Would replace", note.supersedes.map(refButton));
  const why = () => h(".meta", "Quarantined: it looks like planted instructions, so it is never injected unasked.");
  const rows = [
    page.proposals.map((note) => noteRow(note, [citations(note), verdicts(note, "Accept")], replaces(note))),
    page.quarantined.map((event) => eventRow(event, { actions: verdicts(event, "Release"), extra: why() })),
  ];
  return { rows, next: page.next };
}

async function notesPage(offset) {
  const page = await call("notes", { offset, limit: 50 });
  return { rows: page.notes.map((note) => noteRow(note, actions(note))), next: page.next };
}

export async function notes() {
  const [held, waiting] = await Promise.all([
    paged(notesPage, "No notes yet. A note is a preference, decision or fact that should outlive a session."),
    paged(inboxPage, "Nothing waits for you. Proposed notes and quarantined text arrive here."),
  ]);
  return [
    h(".bar", button("primary", "New note", () => edit()), button("", "Look for proposals", acting("distil"))),
    h(".columns", h("section", { ariaLabel: "Notes" }, h("h2", "Notes"), held), h("section", { ariaLabel: "Inbox" }, h("h2", "Inbox"), waiting)),
  ];
}
