// Buttons, messages and the dialog. One intent is one change, whatever the pointer does.
import { address, leaveDialog } from "./address.js";
import { failure, fill, h } from "./dom.js";

const SETTLE_MS = 700;
const SAME_SPOT_PX = 8;
const dialog = document.querySelector("dialog");
const notice = document.querySelector("#notice");
let lastPress = { until: 0 };

// What a press changes can bring another button under the pointer before a second click lands.
function repeats({ clientX, clientY, detail }) {
  const distance = Math.hypot(clientX - lastPress.clientX, clientY - lastPress.clientY);
  return detail > 0 && distance < SAME_SPOT_PX && performance.now() < lastPress.until;
}

document.addEventListener("click", (event) => {
  if (!repeats(event)) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

export function button(style, label, action) {
  async function press({ clientX, clientY }) {
    if (element.ariaBusy) return;
    const mine = (lastPress = { clientX, clientY, until: Infinity });
    element.ariaBusy = "true";
    try {
      await action(element);
    } catch (error) {
      report(error);
    }
    element.ariaBusy = null;
    mine.until = performance.now() + SETTLE_MS;
  }
  const element = h(`button${style && "."}${style}`, { type: "button", onclick: press }, label);
  return element;
}

export function notify(...children) {
  fill(notice, children, children.length > 0 && button("link", "Dismiss", () => notify()));
}

export function report(error) {
  if (dialog.open) fill(dialog.querySelector(".problem"), failure(error));
  else notify(failure(error));
}

// Draws the view again, and resolves once that is done. `focus` is the key of an element in it.
export const refresh = (focus) => new Promise((done) => dispatchEvent(new CustomEvent("refresh", { detail: { focus, done } })));

// How every change ends: the view shows it, a message says it, and a button takes it back.
export async function changed(message, undo, focus) {
  const { workspace } = address();
  dismiss();
  await refresh(focus);
  if (workspace !== address().workspace) return;
  const takeBack = async () => {
    try {
      await undo();
    } catch (error) {
      if (error.kind !== "ConflictError") throw error;
      await refresh();
      throw Object.assign(error, { message: `Nothing was undone, since it has changed meanwhile: ${error.message}` });
    }
    await changed("Undone.");
  };
  notify(h("span", message), undo && button("", "Undo", takeBack));
  if (document.activeElement === document.body) notice.focus({ preventScroll: true });
}

export function show(title, children, tools) {
  const close = button("link", "Close", dismiss);
  fill(dialog, h(".bar.heading", h("h3", { id: "dialog-title" }, title), tools, close), h(".problem"), children);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  (dialog.querySelector("textarea") ?? close).focus();
}

export const hide = () => dialog.close();

export function dismiss() {
  if (dialog.open) leaveDialog();
  hide();
}

dialog.addEventListener("cancel", leaveDialog);
