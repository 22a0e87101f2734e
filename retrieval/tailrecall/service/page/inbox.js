// Proposals and quarantined events, which wait for a person.
import { button, changed, notify, show } from "./actions.js";
import { call, caller } from "./api.js";
import { count, empty, h, linkHere } from "./dom.js";
import { eventRow, refLink } from "./events.js";
import { noteRow, unlessChanged } from "./history.js";
import { paged } from "./lists.js";

async function showCitations(note) {
  const { events } = await call("expand", { ref: note.ref });
  show("Citations", events.length ? events.map((event) => eventRow(event)) : empty("What it cites can no longer be read."));
}

export const citations = (note) => note.citations.length > 0 && button("link", "Citations", () => showCitations(note));
export const historyLink = (note) => linkHere("a", { history: note.ref }, "History");

function verdict(style, label, route, { ref }, message) {
  const send = caller();
  return button(style, label, async () => {
    await send(route, { ref });
    await changed(message, () => send("reopen", { ref }));
  });
}

function proposalRow(note) {
  const send = caller();
  const accept = () =>
    unlessChanged(send, note, undefined, "Accept it all the same", async (replacing) => {
      const { ref } = (await send("accept", { ref: note.ref, replacing })).note;
      await changed("Proposal accepted.", () => send("reopen", { ref }));
    });
  const actions = [citations(note), button("link", "Accept", accept), verdict("link.danger", "Reject", "reject", note, "Proposal rejected.")];
  const extra = note.supersedes.length > 0 && h(".meta", "Would replace", note.supersedes.map(refLink), historyLink(note));
  // Nobody should accept what they were not shown, so nothing of it is folded away.
  return noteRow(note, actions, { text: h("p.text.whole", { tabIndex: 0 }, note.text), extra });
}

function quarantinedRow(event, isRejected) {
  return eventRow(event, {
    text: event.matches.map(([before, match, after], n) => [n > 0 && "\n…\n", before, h("mark", match), after]),
    actions: [verdict("link", "Release", "accept", event, "Released from quarantine."), !isRejected && verdict("link.danger", "Reject", "reject", event, "Kept in quarantine.")],
    extra: h(".meta", "Quarantined: the marked words look like planted instructions, so it is never injected unasked."),
  });
}

export function inbox() {
  const load = async (offset) => {
    const page = await call("inbox", { offset, limit: 50 });
    return { rows: [page.proposals.map(proposalRow), page.quarantined.map((each) => quarantinedRow(each))], next: page.next };
  };
  return paged("inbox", load, "Nothing waits for you. Proposed notes and quarantined text arrive here.");
}

export function keptInQuarantine() {
  const load = async (offset) => {
    const page = await call("inbox", { offset, limit: 50 });
    return { rows: page.rejected.map((each) => quarantinedRow(each, true)), next: page.next };
  };
  return paged("rejected", load, "You have kept no event in quarantine.");
}

export async function lookForProposals() {
  notify(h("progress", { ariaLabel: "Looking" }), h("span", "Looking for proposals…"));
  const { notes } = await call("distil");
  await changed(notes.length ? `Found ${count(notes.length, "proposal")}.` : "Nothing new to propose.");
}
