// Writing a note. A draft is kept in the browser until it is saved or discarded.
import { address } from "./address.js";
import { button, changed, dismiss, refresh, show } from "./actions.js";
import { caller } from "./api.js";
import { fill, h } from "./dom.js";
import { collision } from "./history.js";

const KINDS = ["fact", "preference", "decision", "lesson", "asset", "goal", "to-do"];
const HEARTBEAT_MS = 60_000;

const prefix = () => `draft ${JSON.stringify(address().workspace)} `;

// Each has its `key`, the `text`, `kind` and `scope` as typed, and the `note` that it set out from, if any.
export const drafts = () => Object.keys(localStorage).filter((key) => key.startsWith(prefix())).map((key) => ({ ...JSON.parse(localStorage.getItem(key)), key }));

export async function discard({ key, ...draft }) {
  localStorage.removeItem(key);
  await changed("Draft discarded.", async () => localStorage.setItem(key, JSON.stringify(draft)));
}

export function edit(note, draft = drafts().find((each) => each.note?.ref === note?.ref)) {
  const [call, ownPrefix] = [caller(), prefix()];
  let [key, kept, isSaved] = [draft?.key, localStorage.getItem(draft?.key), false];
  const blank = { text: note?.text ?? "", kind: note?.kind ?? "fact", scope: note?.scope ?? "workspace" };
  const start = draft ?? blank;
  const options = (values, value) => values.map((each) => h("option", { selected: each === value }, each));
  const text = h("textarea", { value: start.text, ariaLabel: "Text" });
  const kind = h("select", { ariaLabel: "Kind" }, options(KINDS, start.kind));
  const scope = h("select", { ariaLabel: "Scope", disabled: Boolean(note) }, options(["workspace", "user"], start.scope));
  const typed = () => ({ text: text.value, kind: kind.value, scope: scope.value });
  const isChanged = () => JSON.stringify(typed()) !== JSON.stringify(blank);
  const collided = h("div");

  // A draft that another tab has changed or removed is that tab's, and this one goes on in a new one.
  function keep() {
    if (!key || localStorage.getItem(key) !== kept) key = ownPrefix + crypto.randomUUID();
    kept = isChanged() && !isSaved ? JSON.stringify({ ...typed(), note }) : null;
    if (kept) localStorage.setItem(key, kept);
    else localStorage.removeItem(key);
  }
  const keepIfTaken = (event) => event.key === key && keep();
  addEventListener("storage", keepIfTaken);

  // Only what the person changed is laid over `base`, which after a collision is the other's revision.
  // `ended` is the state that it had, if it was brought back for this.
  async function save(base, ended) {
    const mine = Object.fromEntries(Object.entries(typed()).filter(([name, value]) => !base || value !== blank[name]));
    const { ref: supersedes, text: theirs, kind, scope, citations, valid_from, valid_until } = base ?? {};
    try {
      const saved = await call("remember", { text: theirs, kind, scope, supersedes, citations, valid_from, valid_until, ...mine });
      isSaved = true;
      keep();
      if (!saved.is_new) return await changed("A note says that already, so nothing was changed.", null, `edit ${saved.ref}`);
      const undo = () => (base && !ended ? call("rollback", { ref: base.ref, replacing: saved.ref }) : call("close", { ref: saved.ref, state: ended }));
      await changed("Note saved.", undo, `edit ${saved.ref}`);
    } catch (error) {
      if (!note) throw error;
      const { latest, content } = await collision(call, error, note.ref, text.value);
      const revive = async () => save(await call("rollback", { ref: latest.ref, replacing: latest.ref }), latest.state);
      fill(collided, content, button("danger", "Replace it with mine", () => (latest.state === "active" ? save(latest) : revive())));
    }
  }

  const saving = button("primary", "Save", () => (note && !isChanged() ? dismiss() : save(note)));
  show(note ? "Edit note" : "New note", h("div", { oninput: keep }, text, collided, h(".bar", kind, scope, saving)));
  // The service leaves when it is idle, which it is not while someone writes.
  const heartbeat = setInterval(() => call("settings").catch(() => {}), HEARTBEAT_MS);
  text.closest("dialog").addEventListener("close", () => {
    clearInterval(heartbeat);
    removeEventListener("storage", keepIfTaken);
    if (kept) refresh(`draft ${note?.ref}`);
  }, { once: true });
}
