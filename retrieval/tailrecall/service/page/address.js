// All that a view shows is in its address, `#view?workspace=…`, so links, Back and reloading work.
// With `ref` or `history`, a dialog lies over the view.
const NO_DIALOG = { ref: "", history: "" };

export function address() {
  const [view, query] = location.hash.slice(1).split(/\?(.*)/s);
  return { workspace: localStorage.getItem("workspace"), ...Object.fromEntries(new URLSearchParams(query)), view };
}

function hashOf({ view, ...params }) {
  return `#${view}?${new URLSearchParams(Object.entries(params).filter(([, value]) => value).sort())}`;
}

export const to = (view, params) => hashOf({ workspace: address().workspace, ...params, view });
export const here = (params) => hashOf({ ...address(), ...NO_DIALOG, ...params });

export function go(hash) {
  if (hash === location.hash) return;
  const [from, depth] = [here(), history.state?.dialogs ?? 0];
  history.pushState(null, "", hash);
  if (hash !== here() && from === here()) history.replaceState({ dialogs: depth + 1 }, "");
  dispatchEvent(new PopStateEvent("popstate"));
}

// For what is being typed, which is not to fill the history.
export function amend(params) {
  history.replaceState(history.state, "", hashOf({ ...address(), ...params }));
  dispatchEvent(new Event("amended"));
}

export function leaveDialog() {
  if (history.state?.dialogs) history.go(-history.state.dialogs);
  else if (address().ref || address().history) amend(NO_DIALOG);
}
