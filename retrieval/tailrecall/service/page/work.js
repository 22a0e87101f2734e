// What the work teaches: failures with their fixes, and each file's history.
import { address } from "./address.js";
import { button, changed } from "./actions.js";
import { call, caller } from "./api.js";
import { count, empty, field, h, keyed, linkHere, region, tag, when } from "./dom.js";
import { eventRow, refLink } from "./events.js";
import { sessionLink } from "./known.js";
import { paged } from "./lists.js";

const PAGE = 50;
const BEST_FIXES = 2;

function fixRow({ kind, text, ref, held, failed, holds, verdict }) {
  const send = caller();
  const judge = (style, label, wanted) =>
    button(style, label, async () => {
      await send("judge_fix", { ref, verdict: wanted });
      await changed(`The fix is ${wanted ?? "neither pinned nor rejected"}.`, () => send("judge_fix", { ref, verdict }));
    });
  const actions = verdict ? judge("link", "Reset", null) : [judge("link", "Pin", "pinned"), judge("link.danger", "Reject", "rejected")];
  const record = `Went away after this ${kind}, ${held} of ${count(held + failed, "time")}`;
  return h(".fix", h(".meta", h("span", record), !holds && tag("but not the last time"), tag(verdict), refLink(ref), h("span.end", actions)), h("p.text.code", text));
}

function errorRow({ error, ref, command, times, sessions, cost, fixes }) {
  const others = fixes.slice(BEST_FIXES);
  return h(
    ".row",
    h(".meta", h("b", `${count(times, "time")} in ${count(sessions, "session")}`), h("span", `cost ${count(cost, "operation")}`), refLink(ref)),
    h("p.text.code.error", error),
    command && h("p.meta", `Last from: ${command.slice(0, 200)}`),
    fixes.length ? fixes.slice(0, BEST_FIXES).map(fixRow) : h("p.meta", "No fix is known."),
    others.length > 0 && h("details", h("summary.meta", `${others.length} more`), others.map(fixRow)),
  );
}

export async function fixes() {
  const list = await region(() => {
    const error = address().q?.trim() || undefined;
    const load = async (offset) => {
      const page = await call("fixes", { error, offset, limit: PAGE });
      return { rows: page.errors.map(errorRow), next: page.next };
    };
    return paged(["fixes", error], load, error ? "No error like that has been mended." : "No error has been mended in this workspace yet.");
  });
  const search = field("input", "q", { type: "search", ariaLabel: "Error", placeholder: "An error, or some of its words  ( / )" }, list.redraw);
  return [h(".bar", search), h("p.meta", "The costliest first. A fix is quoted history: read it before you run it."), list];
}

function editRow({ path, session, time, refs, calls, deleted, request, outcome, commit }) {
  const quotes = [request, outcome].filter(Boolean).map((each) => eventRow(each, { within: true }));
  const facts = [path !== address().path && path, when(time), count(calls, "call"), commit && `commit ${commit.slice(0, 12)}`].filter(Boolean).map((text) => h("span", text));
  return h(".edit", h(".meta", h("b", deleted ? "Deleted" : "Changed"), facts, refs.map(refLink), sessionLink(session)), quotes);
}

async function historyOf(path) {
  if (!path) return empty("Choose a file.");
  const load = async (offset) => {
    const page = await call("edits", { path, offset, limit: PAGE });
    return { rows: page.edits.map(editRow), next: page.next };
  };
  return [h("h3", path), await paged(["edits", path], load, "No session has changed this file.")];
}

function fileList() {
  const query = address().q?.trim() ?? "";
  function row(path) {
    const open = linkHere("a.text", { path }, path);
    return h(".row", { ariaCurrent: path === address().path ? "true" : null }, keyed(`file ${path}`, open));
  }
  const load = async (offset) => {
    const page = await call("files", { query, offset, limit: 2 * PAGE });
    return { rows: page.files.map(row), next: page.next };
  };
  return paged(["files", query], load, "No such file has been changed.");
}

export async function files() {
  const [list, detail] = await Promise.all([region(fileList, "section.pane"), region(() => historyOf(address().path), "section.pane")]);
  const search = field("input", "q", { type: "search", ariaLabel: "Path", placeholder: "A part of a path  ( / )" }, list.redraw);
  return h(".fitted", h(".bar", search), h(".columns.listed", keyed("files", list), detail));
}
