// The workspace's sessions, so that anything can name and link the one that it is from.
import { address, to } from "./address.js";
import { call } from "./api.js";
import { h } from "./dom.js";

export const ALL = 100_000;
export const known = new Map();

export async function learnSessions() {
  const { workspace } = address();
  const { sessions } = await call("sessions", { limit: ALL });
  if (workspace !== address().workspace) return; // the answer for a later choice may have come already
  known.clear();
  for (const each of sessions) known.set(each.session, each);
}

export const titleOf = (session) => known.get(session)?.title ?? session;
export const sessionLink = (session) => h("a.session", { href: to("sessions", { session }), title: session }, titleOf(session));
