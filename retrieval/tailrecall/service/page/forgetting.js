import { button, changed, dismiss, show } from "./actions.js";
import { caller } from "./api.js";
import { count, h } from "./dom.js";
import { refLink } from "./events.js";
import { sessionLink, titleOf } from "./known.js";

const LISTED = 20;

function places(sessions, target) {
  const all = Object.entries(sessions);
  const why = target.session ? "Its subagents, and the copies in its forks, go too:" : "The copies in other sessions go too:";
  const items = all.slice(0, LISTED).map(([session, events]) => h("li", sessionLink(session), `: ${count(events, "event")}`));
  return [all.length > 1 && h("p", why), h("ul", items, all.length > LISTED && h("li", `and ${count(all.length - LISTED, "more session")}`))];
}

export async function forget(target) {
  const call = caller();
  const preview = await call("forget", target);
  const amount = ({ events, notes }) => `${count(events, "event")} and ${count(notes, "note")}`;
  const whose = target.session ? ` of “${titleOf(target.session)}”` : "";
  const override = preview.receipts.length > 0;
  async function apply() {
    const done = await call("forget", { ...target, apply: true, override });
    await changed(`Forgot ${amount(done)}${whose}.`, () => call("unforget", { undo: done.undo }));
  }
  const stays = (label, refs) => refs.length > 0 && h("p.meta", label, refs.slice(0, LISTED).map(refLink));
  show(`Forget ${amount(preview)}${whose}?`, [
    h("p", "They will be hidden from every recall. This can be undone."),
    places(preview.sessions, target),
    override && h("p.error", `${count(preview.receipts.length, "receipt")} in a live session will stop working.`),
    stays("The text stays in:", preview.mentions),
    stays("Other revisions stay:", preview.revisions),
    preview.forked_from && h("p.meta", "The turns that it began with stay, in", sessionLink(preview.forked_from)),
    Object.entries(preview.samples).map(([ref, text]) => h(".row", h(".meta", ref), h("p.text", text))),
    h(".bar", button("danger", override ? "Forget anyway" : "Forget", apply), button("", "Cancel", dismiss)),
  ]);
}
