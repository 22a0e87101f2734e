import { choose, post, signIn, state } from "./api.js";
import { fill, guarded, h, notify } from "./dom.js";
import { notes } from "./notes.js";
import { recall } from "./recall.js";
import { sessions } from "./sessions.js";
import { status } from "./status.js";

const VIEWS = { recall, sessions, notes, status };
const main = document.querySelector("main");
const picker = document.querySelector("#workspace");
let latest;

async function listWorkspaces({ arriving }) {
  const names = Object.keys((await post("workspaces")).workspaces);
  if (arriving && names.length && !names.includes(state.workspace)) choose(names[0]);
  const option = (name) => h("option", { value: name, selected: name === state.workspace }, name);
  fill(picker, [...new Set([...names, state.workspace])].map(option));
}

async function render() {
  const mine = (latest = Symbol());
  let content;
  try {
    const arriving = location.hash.includes("code=");
    await signIn();
    const name = Object.hasOwn(VIEWS, location.hash.slice(1)) ? location.hash.slice(1) : "recall";
    for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
    await listWorkspaces({ arriving });
    content = await VIEWS[name]();
  } catch (error) {
    content = h("p.error", { role: "alert" }, error.message);
  }
  if (mine !== latest) return;
  fill(main, content);
  if (document.activeElement === document.body) main.querySelector("input")?.focus();
}

picker.onchange = guarded(() => {
  choose(picker.value);
  notify();
  return render();
});
addEventListener("hashchange", render);
addEventListener("refresh", render);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  document.activeElement.blur();
  if (location.hash === "#recall") main.querySelector("input")?.focus();
  else location.hash = "#recall";
});
render();
