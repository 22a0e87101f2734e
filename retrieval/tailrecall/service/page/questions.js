// Questions with their answers, kept in the browser until they are downloaded for `eval --questions`.
import { address } from "./address.js";
import { button, changed } from "./actions.js";
import { count, h } from "./dom.js";

const key = () => `questions ${JSON.stringify(address().workspace)}`;
const saved = () => JSON.parse(localStorage.getItem(key())) ?? [];

export function saveButton(ref) {
  return button("link", "Save as the answer", async () => {
    const [place, before, query] = [key(), saved(), address().q.trim()];
    const evidence = [...new Set([...(before.find((each) => each.query === query)?.evidence ?? []), ref])];
    const keep = (questions) => localStorage.setItem(place, JSON.stringify(questions));
    keep([...before.filter((each) => each.query !== query), { query, evidence }]);
    await changed("The question is saved.", async () => keep(before));
  });
}

export function downloadLink() {
  const lines = saved().map((each, n) => `${JSON.stringify({ id: n + 1, ...each })}\n`);
  const href = `data:application/jsonl,${encodeURIComponent(lines.join(""))}`;
  return lines.length > 0 && h("a", { href, download: "questions.jsonl" }, `Download ${count(lines.length, "question")}`);
}
