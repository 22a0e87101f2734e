// The token is in this tab's storage and goes in a header, so no other site can send it.
export const state = { workspace: sessionStorage.getItem("workspace") };

export async function post(route, body = {}) {
  const headers = {
    authorization: `Bearer ${sessionStorage.getItem("token")}`,
    "content-type": "application/json",
  };
  const request = { method: "POST", headers, body: JSON.stringify(body) };
  const response = await fetch(`../v1/${route}`, request).catch(() => {
    throw new Error("The service has stopped. Run “tailrecall ui” to open the page again.");
  });
  if (response.status === 401) throw new Error("Not signed in. Run “tailrecall ui” to get a link.");
  const reply = await response.json();
  if (!response.ok) throw Object.assign(new Error(reply.error), { kind: reply.kind });
  return reply;
}

export const call = (route, body) => post(route, { workspace: state.workspace, ...body });

export function choose(workspace) {
  state.workspace = workspace;
  sessionStorage.setItem("workspace", workspace);
}

export async function signIn() {
  const given = new URLSearchParams(location.hash.slice(1));
  if (!given.has("code")) return;
  history.replaceState(null, "", "#recall");
  choose(given.get("workspace"));
  sessionStorage.setItem("token", (await post("sign-in", { code: given.get("code") })).token);
}
