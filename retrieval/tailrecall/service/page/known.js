// The workspace's sessions, so that anything can name and link the one that it is from.
import { to } from "./address.js";
import { call } from "./api.js";
import { h } from "./dom.js";

export const ALL = 100_000;
export const known = new Map();

export async function learnSessions() {
  const { sessions } = await call("sessions", { limit: ALL });
  known.clear();
  for (const each of sessions) known.set(each.session, each);
}

export const titleOf = (session) => known.get(session)?.title ?? session;
export const sessionLink = (session) => h("a.session", { href: to("sessions", { session }), title: session }, titleOf(session));
