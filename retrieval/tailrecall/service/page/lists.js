import { address } from "./address.js";
import { button } from "./actions.js";
import { empty, h } from "./dom.js";

const opened = new Map(); // for each list, how many pages it has shown

// `load` takes an offset, and gives that page's rows, the next offset, and whether that is `needed`.
// A list that is drawn again is as long as it was.
export async function paged(name, load, nothing) {
  const [list, key] = [h("div"), JSON.stringify([address().workspace, name])];
  async function extend(offset, pages) {
    const { rows, next, needed } = await load(offset);
    list.append(...rows.flat(Infinity).filter(Boolean));
    if (!next) return;
    if (needed || pages < opened.get(key)) return extend(next, pages + 1);
    const more = button("more", "Show more", async () => {
      opened.set(key, pages + 1);
      await extend(next, pages + 1);
      const first = more.nextElementSibling?.querySelector("a, button");
      more.remove();
      first?.focus();
    });
    list.append(more);
  }
  await extend(0, 1);
  return list.children.length ? list : empty(nothing);
}

export function slice(items, offset, size) {
  return { some: items.slice(offset, offset + size), next: offset + size < items.length && offset + size };
}
