// An event in full, among its neighbours.
import { address } from "./address.js";
import { button, show } from "./actions.js";
import { call } from "./api.js";
import { count, h, marked } from "./dom.js";
import { eventRow } from "./events.js";
import { forget } from "./forgetting.js";

export async function showOriginal(ref) {
  const { event, before, after } = await call("original", { ref, query: address().q ?? "" });
  if (address().ref !== ref) return;
  const original = eventRow(event, {
    text: [event.start > 0 && "…", marked(event.text, event.matched)],
    extra: event.chars > [...event.text].length && h(".meta", `For all of it, run: tailrecall read ${ref}`),
    actions: !ref.includes(":") && button("link.danger", "Forget…", () => forget({ ref })),
  });
  original.ariaCurrent = "true";

  const marks = original.querySelectorAll("mark");
  let turn = 0;
  function nextMatch() {
    original.querySelector("mark.current")?.classList.remove("current");
    const mark = marks[turn++ % marks.length];
    mark.classList.add("current");
    mark.scrollIntoView({ block: "center" });
  }
  // It changes nothing, so it may be pressed in quick succession.
  const next = marks.length > 1 && h("button.link", { type: "button", onclick: nextMatch }, `Next of ${count(marks.length, "word")} that match`);
  const neighbours = (events) => events.map((each) => eventRow(each, { within: true }));
  show(`Original ${ref}`, [neighbours(before), original, neighbours(after)], next);
  if (marks.length) nextMatch();
  else original.scrollIntoView({ block: "nearest" });
}
