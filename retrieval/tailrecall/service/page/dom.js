import { address, amend, here } from "./address.js";

const TYPING_MS = 150;
const POLL_MS = 3000;
const FOLDED_CHARS = 2000;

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

// When a view is drawn again, an element with a key keeps its focus and how far it was scrolled.
export function keyed(key, element) {
  element.dataset.key = key;
  return element;
}

// It keeps the rest of the address as that is when it is followed, whatever was typed meanwhile.
export const linkHere = (spec, params, label) => h(spec, { href: here(params), params }, label);
export const link = (href, ...children) => h("a", { href }, children);
export const empty = (text) => h("p.empty", text);
export const failure = (error) => h("p.error", { role: "alert" }, error.message);
export const tag = (text) => text && h("span.tag", text);
export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const when = (time) => (time ? new Date(time).toLocaleString("sv").slice(0, 16) : "undated");
export const section = (title, ...children) => h("section", { ariaLabel: title }, h("h2", title), children);

export const figures = (values) =>
  h("dl.figures", Object.entries(values).map(([name, value]) => h("div", h("dt", name), h("dd", value))));

export const table = (header, rows) =>
  h("table", h("tr", header.map((cell) => h("th", cell))), rows.map((row) => h("tr", row.map((cell) => h("td", cell)))));

export const tabs = (label, choices, current) =>
  h("nav.tabs", { ariaLabel: label }, Object.entries(choices).map(([show, name]) => {
    const tab = keyed(`tab ${name}`, linkHere("a", { show }, name));
    return Object.assign(tab, { ariaCurrent: show === current ? "page" : null });
  }));

export function marked(text, words) {
  if (!words.length) return text;
  const longestFirst = words.toSorted((a, b) => b.length - a.length);
  const exact = longestFirst.map((word) => (/^\w+$/.test(word) ? `\\b${word}\\b` : word));
  // The words hold only letters and digits, so they need no escaping.
  return text.split(new RegExp(`(${exact.join("|")})`)).map((part, n) => (n % 2 ? h("mark", part) : part));
}

export function folded(text) {
  if (text.length <= FOLDED_CHARS) return h("p.text", text);
  const shown = h("p.text", { tabIndex: -1 }, text.slice(0, FOLDED_CHARS), "… ");
  shown.append(h("button.link", { type: "button", onclick: () => fill(shown, text).focus() }, `Show all ${count(text.length, "character")}`));
  return shown;
}

const PIECES = { removed: "del", added: "ins", gap: "span.gap", same: "span" };
export const difference = (pieces) => h("p.text", pieces.map(([kind, text]) => h(PIECES[kind], text)));

// A control whose value is a part of the address.
export function field(spec, name, properties, changed, ...children) {
  const control = keyed(`field ${name}`, h(spec, properties, children));
  control.value = address()[name] ?? properties.value ?? "";
  let timer;
  control.addEventListener("input", () => {
    amend({ [name]: control.value });
    clearTimeout(timer);
    timer = setTimeout(() => control.isConnected && changed(), TYPING_MS);
  });
  return control;
}

// Each with a name that it keeps when rows arrive around it.
const controls = (element) =>
  [...element.querySelectorAll("a, button")].map((control) => ({ control, name: control.dataset.key ?? `${control.textContent} ${control.closest(".row")?.textContent}` }));

// A part of a view that can be drawn again by itself. Only the latest drawing is shown.
export async function region(draw, spec = "div") {
  const element = h(spec);
  let latest;
  element.redraw = async () => {
    const mine = (latest = Symbol());
    const content = await draw().catch(failure);
    if (mine !== latest) return;
    const focused = element.contains(document.activeElement) && controls(element).find((each) => each.control === document.activeElement);
    fill(element, content);
    if (focused) controls(element).find((each) => each.name === focused.name)?.control.focus({ preventScroll: true });
  };
  await element.redraw();
  return element;
}

// A region that follows what `read` gives. It is drawn again only when that has changed.
export async function live(read, draw) {
  let last = await read();
  const shown = await region(async () => (last instanceof Error ? Promise.reject(last) : draw(last)));
  async function poll() {
    if (!shown.isConnected) return;
    const now = document.hidden ? last : await read().catch((error) => error);
    const isNew = JSON.stringify(now) !== JSON.stringify(last);
    last = now;
    if (isNew) await shown.redraw();
    setTimeout(poll, POLL_MS);
  }
  setTimeout(poll, POLL_MS);
  return shown;
}
