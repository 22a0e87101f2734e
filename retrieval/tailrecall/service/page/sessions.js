// Finding a session. The list and the session scroll apart, so both stay in view.
import { address } from "./address.js";
import { call } from "./api.js";
import { count, empty, field, h, keyed, linkHere, region, tag, when } from "./dom.js";
import { ALL, known } from "./known.js";
import { paged, slice } from "./lists.js";
import { session } from "./session.js";

const PAGE = 100;

function filters() {
  const { q, host, branch, since, until } = address();
  // A day is the person's own, and not UTC's.
  const moment = (day, time) => day && new Date(`${day}T${time}`).toISOString();
  return { query: q?.trim() || undefined, host, branch, since: moment(since, "00:00"), until: moment(until, "23:59:59.999") };
}

function rootOf(name) {
  const line = new Set([name]);
  while (known.has(known.get(name)?.parent) && !line.has(known.get(name).parent)) line.add((name = known.get(name).parent));
  return name;
}

function row({ session, title, last, events, host, branch, relation }) {
  const facts = [when(last), count(events, "event"), host, branch].filter(Boolean).map((text) => h("span", text));
  const open = linkHere("a.text", { session }, title ?? session);
  return h(".row", { ariaCurrent: session === address().session ? "true" : null }, keyed(`session ${session}`, open), h(".meta", tag(relation), facts));
}

function family([root, members], isFiltered) {
  const others = members.filter((each) => each.session !== root);
  const open = isFiltered || rootOf(address().session) === root;
  const kinds = [...Map.groupBy(others, (each) => each.relation)].map(([relation, some]) => count(some.length, relation ?? "other"));
  return [row(known.get(root) ?? members[0]), others.length > 0 && h("details", { open }, h("summary.meta", kinds.join(", ")), others.map(row))];
}

async function list() {
  const wanted = filters();
  const isFiltered = Object.values(wanted).some(Boolean);
  const found = isFiltered ? (await call("sessions", { ...wanted, limit: ALL })).sessions : [...known.values()];
  const families = [...Map.groupBy(found, (each) => rootOf(each.session))];
  const place = families.findIndex(([root]) => root === rootOf(address().session));
  const load = async (offset) => {
    const { some, next } = slice(families, offset, PAGE);
    return { rows: some.map((each) => family(each, isFiltered)), next, needed: place >= next };
  };
  return [h("p.meta", count(found.length, "session")), await paged(["sessions", wanted], load, "No session matches.")];
}

function choice(name, label, changed) {
  const values = new Set([...known.values()].map((each) => each[name]).concat(address()[name]).filter(Boolean));
  const options = [...values].sort().map((value) => h("option", { value }, value));
  return field("select", name, { ariaLabel: label }, changed, h("option", { value: "" }, `Any ${name}`), options);
}

export async function sessions() {
  const name = address().session;
  if (!known.size && !name) return empty("No sessions yet. “tailrecall ingest” reads your agents’ logs, and “tailrecall install” keeps them coming.");
  const [found, detail] = await Promise.all([region(list, "section.pane"), region(async () => (name ? session(name) : empty("Choose a session.")), "section.pane")]);
  const day = (key, label) => h("label", label, field("input", key, { type: "date" }, found.redraw));
  return h(
    ".fitted",
    h(
      ".bar",
      field("input", "q", { type: "search", ariaLabel: "Subject", placeholder: "A subject, a time such as “last week”, or both  ( / )" }, found.redraw),
      choice("host", "Host", found.redraw),
      choice("branch", "Branch", found.redraw),
      day("since", "From"),
      day("until", "To"),
    ),
    h(
      ".columns.listed",
      keyed("sessions", Object.assign(found, { ariaLabel: "Sessions" })),
      keyed(`${name} ${address().show}`, Object.assign(detail, { ariaLabel: "Session" })),
    ),
  );
}
