import { address, go, here, to } from "./address.js";
import { hide, notify, report } from "./actions.js";
import { post, signIn } from "./api.js";
import { failure, fill, h } from "./dom.js";
import { showHistory } from "./history.js";
import { learnSessions } from "./known.js";
import { notes } from "./notes.js";
import { showOriginal } from "./original.js";
import { recall } from "./recall.js";
import { sessions } from "./sessions.js";
import { status } from "./status.js";
import { files, fixes } from "./work.js";

const VIEWS = { recall, sessions, fixes, files, notes, status };
const main = document.querySelector("main");
const picker = document.querySelector("#workspace");
const visited = new Map(); // the last address of each view, which its link leads back to
const scrolled = new Map(); // how far, by an address or by an element's key
let latest, shown, shownWorkspace;

const viewName = () => (Object.hasOwn(VIEWS, address().view) ? address().view : "recall");

function drawLinks() {
  shown = here();
  visited.set(to(viewName()), shown);
  const item = (name) =>
    h("a", { href: visited.get(to(name)) ?? to(name), ariaCurrent: name === viewName() ? "page" : null }, name[0].toUpperCase() + name.slice(1));
  fill(document.querySelector("header nav"), Object.keys(VIEWS).map(item));
}

// The workspace that was asked for stays chosen, even while it is empty.
async function drawWorkspaces() {
  const { workspace } = address();
  const names = new Set([workspace, ...Object.keys((await post("workspaces", { emptied: true })).workspaces)]);
  if (workspace !== address().workspace) return;
  fill(picker, [...names].sort().map((name) => h("option", { value: name, selected: name === workspace }, name)));
}

function replaceView(content, focus) {
  const keyed = () => [...main.querySelectorAll("[data-key]")];
  for (const each of keyed()) scrolled.set(each.dataset.key, each.scrollTop);
  fill(main, content);
  for (const each of keyed()) each.scrollTop = scrolled.get(each.dataset.key) ?? 0;
  scrollTo(0, scrolled.get(shown) ?? 0);
  main.querySelector(".pane [aria-current=true]")?.scrollIntoView({ block: "nearest" });
  keyed().find((each) => each.dataset.key === focus)?.focus();
}

async function drawView({ focus, arriving }) {
  const mine = (latest = Symbol());
  if (shownWorkspace !== address().workspace) notify(); // a message and its Undo are one workspace's
  shownWorkspace = address().workspace;
  focus ??= document.activeElement.dataset.key;
  drawLinks();
  const content = await Promise.all([drawWorkspaces(), learnSessions()]).then(VIEWS[viewName()]).catch(failure);
  if (mine !== latest) return;
  replaceView(content, focus);
  if (arriving && document.activeElement === document.body) main.querySelector("input")?.focus({ preventScroll: true });
}

async function navigate() {
  try {
    if (await signIn()) shown = null;
  } catch (error) {
    return fill(main, failure(error));
  }
  if (here() !== shown) await drawView({ arriving: true });
  const { ref, history } = address();
  await (ref ? showOriginal(ref) : history ? showHistory(history) : Promise.resolve(hide())).catch(report);
}

picker.onchange = () => go(to(viewName(), { workspace: picker.value }));
history.scrollRestoration = "manual";
addEventListener("scroll", () => scrolled.set(shown, scrollY));
addEventListener("popstate", navigate);
addEventListener("amended", drawLinks);
addEventListener("input", ({ target }) => {
  if (target.type === "search") for (const each of [document.scrollingElement, main.querySelector(".pane")]) each?.scrollTo(0, 0);
});
addEventListener("refresh", ({ detail }) => drawView(detail).then(detail.done));
addEventListener("storage", ({ key }) => key === "pass" && drawView({}));
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.params ? here(link.params) : link.hash);
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  const search = main.querySelector("input[type=search]");
  if (search) search.focus();
  else go(to("recall"));
});
navigate();
