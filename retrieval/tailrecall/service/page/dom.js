// Everything on the page is built here, and a string only ever becomes a text node.
export function h(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(element, children.shift());
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const dialog = document.querySelector("dialog");

export function notify(...children) {
  const notice = document.querySelector("#notice");
  fill(notice, children, children.length > 0 && button("link", "Dismiss", () => notify()));
}

export function report(error) {
  const message = h("span.error", { role: "alert" }, error.message);
  if (dialog.open) fill(dialog.querySelector(".problem"), message);
  else notify(message);
}

export const guarded = (action) => async (event) => {
  try {
    await action(event);
  } catch (error) {
    report(error);
  }
};

export const button = (style, label, action) =>
  h(`button${style && "."}${style}`, { type: "button", onclick: guarded(action) }, label);

export function show(title, ...children) {
  const close = button("link", "Close", () => dialog.close());
  fill(dialog, h(".bar", h("h3", { id: "dialog-title" }, title), close), h(".problem"), children);
  if (!dialog.open) dialog.showModal();
  (dialog.querySelector("textarea") ?? close).focus();
}

export const dismiss = () => dialog.close();
export const refresh = () => dispatchEvent(new Event("refresh"));
export const empty = (text) => h("p.empty", text);
export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const when = (time) => (time ? new Date(time).toLocaleString("sv").slice(0, 16) : "undated");

export const figures = (values) =>
  h("dl.figures", Object.entries(values).map(([name, value]) => h("div", h("dt", name), h("dd", value))));

export const table = (header, rows) =>
  h("table", h("tr", header.map((cell) => h("th", cell))), rows.map((row) => h("tr", row.map((cell) => h("td", cell)))));

// `load` takes an offset, and gives the rows of that page and the offset of the next.
export async function paged(load, nothing) {
  const list = h("div");
  async function extend(offset) {
    const { rows, next } = await load(offset);
    list.append(...rows.flat());
    if (!next) return;
    const more = button("more", "Show more", async () => {
      more.disabled = true;
      await extend(next).finally(() => (more.disabled = false));
      const first = more.nextElementSibling?.querySelector("button");
      more.remove();
      first?.focus();
    });
    list.append(more);
  }
  await extend(0);
  return list.children.length ? list : empty(nothing);
}
