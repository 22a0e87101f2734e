import { address } from "./address.js";
import { greet } from "./greeting.mjs";

// The pass goes in a header, so no other site can send it. It ends with the service that gave it.
// All tabs share it, so signing in again in one lets an editor that is open in another save.
const pass = () => JSON.parse(localStorage.getItem("pass"));

function stopped() {
  throw new Error("The service has stopped. Run “tailrecall ui”, and then go on here: drafts are kept.");
}

function signedOut() {
  throw new Error("Not signed in. Run “tailrecall ui” to get a link: drafts are kept.");
}

async function checkService({ key }) {
  const { isOurs, port } = await greet(new URL("../v1/hello?page=true", location.href), key).catch(stopped);
  if (isOurs) return;
  if (port && port !== (location.port || "80")) {
    throw new Error(`The service listens on port ${port}: forward it to the same port, as with “ssh -L ${port}:localhost:${port}”.`);
  }
  signedOut();
}

async function send(route, body, token) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch(`../v1/${route}`, { method: "POST", headers, body: JSON.stringify(body) }).catch(stopped);
  const reply = await response.json();
  if (!response.ok) throw Object.assign(new Error(reply.error), { kind: reply.kind });
  return reply;
}

export async function post(route, body = {}) {
  const given = pass() ?? signedOut();
  await checkService(given);
  return send(route, body, given.token);
}

// Calls go to the workspace that was shown when this was made, wherever the page is by then.
export function caller() {
  const { workspace } = address();
  return (route, body) => post(route, { workspace, ...body });
}

export const call = (route, body) => caller()(route, body);

// True if the address held a fresh link.
export async function signIn() {
  const given = new URLSearchParams(location.hash.slice(1));
  if (!given.has("code")) return false;
  history.replaceState(null, "", `#recall?${new URLSearchParams({ workspace: given.get("workspace") })}`);
  localStorage.setItem("workspace", given.get("workspace"));
  localStorage.setItem("pass", JSON.stringify(await send("sign-in", { code: given.get("code") })));
  return true;
}
