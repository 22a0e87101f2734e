// tailrecall for DeepSeek Harness. It carries messages and applies replies; the service decides.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { greet } from "../service/page/greeting.mjs";

export const name = "tailrecall";
export const inject = ["tools", "commands", "tokenMeter"];

const STEP_MS = 1200;
const REQUEST_MS = 30_000;
const HOLD_MS = 700;
const LESSONS_MS = 300_000;
const SHELLS = new Set(["bash", "pwsh"]);
const CHUNK_CHARS = 2_000_000;
const RECEIPT = "[tailrecall receipt ";
const PANELS_OPERATIONS = new Set([
  ...["ledger_version", "notebook", "search", "inbox", "packs", "prompts"],
  ...["remember", "close", "rollback", "pin", "accept", "reject", "reopen"],
]);
const TOOLS = JSON.parse(readFileSync(new URL("tools.json", import.meta.url), "utf8"));

export function apply(ctx, config) {
  const sent = new WeakMap(); // rows of each session's log that the service has; the header is 0
  const file = (name) => join(config.folder, name);
  const whenQuiet = new WeakMap();
  let startedAt = 0;
  let learning = Promise.resolve();

  function log(error) {
    try {
      appendFileSync(file("hooks.log"), `${new Date().toISOString()} dsh: ${error}\n`, { mode: 0o600 });
    } catch {
      console.error(`tailrecall: ${error}`);
    }
  }

  function start() {
    if (Date.now() - startedAt < 5000) return;
    startedAt = Date.now();
    const [program, ...args] = config.start;
    spawn(program, args, { detached: true, stdio: "ignore" }).on("error", log).unref();
  }

  async function post(route, body, signal) {
    for (;;) {
      let response;
      try {
        const { url } = JSON.parse(readFileSync(file("service.json"), "utf8"));
        const token = readFileSync(file("service.token"), "utf8").trim();
        if (!(await greet(`${url}/v1/hello`, token, signal)).isOurs) throw new Error(`${url} is not the service`);
        const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
        const request = { method: "POST", headers, body: JSON.stringify(body), signal };
        response = await fetch(`${url}/v1/${route}`, request);
      } catch {
        start();
        await sleep(50, undefined, { signal, ref: false });
        continue;
      }
      const reply = await response.json();
      if (reply.error) throw new Error(reply.error);
      return reply;
    }
  }

  // Sends the rows that the service lacks, and `request` with the last of them.
  async function exchange(session, request, patience) {
    const signal = AbortSignal.timeout(patience);
    for (;;) {
      const start = sent.get(session) ?? session.seq + 1;
      const rows = [];
      let next = start;
      for (let size = 0; next <= session.seq && size < CHUNK_CHARS; next++) {
        rows.push(next ? session.eventAt(next - 1) : { ...session.header, type: "session" });
        size += JSON.stringify(rows.at(-1)).length;
      }
      const last = next > session.seq;
      const reply = await post("dsh", { header: session.header, start, rows, ...(last && request) }, signal);
      sent.set(session, reply.next);
      if (last && reply.next >= next) return reply;
    }
  }

  const results = (session) =>
    session.surface.nodes.map((seq) => session.eventAt(seq)).filter((e) => e.type === "tool/result");
  const plainText = ({ content }) => (content.length === 1 ? content[0].text : undefined);

  // Anthropic signs a thinking block together with all that came before it. DeepSeek does not, and
  // wants its reasoning back, so the blocks stay and the results before them are left as they are.
  const isBound = ({ type, data }) =>
    type === "assistant/message" &&
    !/^deepseek/i.test(data.message.source?.model ?? "") &&
    /"\w*signature":"[^"]/i.test(JSON.stringify(data.message.source?.replayState ?? {}));

  function swappable(session) {
    const events = session.surface.nodes.map((seq) => session.eventAt(seq));
    return events.slice(events.findLastIndex(isBound) + 1).filter((e) => e.type === "tool/result");
  }

  function staying(session) {
    const free = new Set(swappable(session).map((event) => event.seq));
    return results(session).filter((e) => !free.has(e.seq) || plainText(e.data.message) === undefined);
  }

  const context = (session) => ({
    window: session.requestContext?.()?.contextWindow,
    used: ctx.tokenMeter.measure(session).totalTokens,
    keep: staying(session).map((event) => event.data.message.id),
  });

  // Only inside pre-step: a replacement while no turn is open corrupts the host's log.
  function showReceipts(session, receipts) {
    const isReceipt = (event) =>
      event.surfaceOp !== "append" && plainText(event.data.message)?.startsWith(RECEIPT);
    for (const event of swappable(session)) {
      const { message } = event.data;
      const text = receipts[message.id];
      if (text ? text === plainText(message) : !isReceipt(event)) continue;
      let original = event;
      while (isReceipt(original)) original = session.eventAt(original.sourceEventSeqs[0]);
      const content = text ? [{ type: "text", text }] : original.data.message.content;
      session.append(
        "tool/result",
        { ...event.data, message: { ...message, content } },
        {
          surfaceOp: { op: "replace", startSeq: event.seq, endSeq: event.seq },
          sourceEventSeqs: [event.seq],
        },
      );
    }
  }

  function isPlanning(agent) {
    const plan = config.planFirst && ctx.get("planMode")?.get(agent);
    return Boolean(plan && (plan.pending ?? plan.active));
  }

  async function preStep({ agent, turn, step }, next) {
    const decision = await next();
    if (decision.kind !== "enter") return decision;
    try {
      const { session } = agent;
      const request = {
        name: `${turn} ${step} ${session.seq}`,
        messages: decision.messages,
        answering: step > 1 && session.eventAt(session.surface.nodes.at(-1))?.type === "tool/result",
        planning: isPlanning(agent),
        deadline: (Date.now() + STEP_MS - 100) / 1000,
      };
      const reply = await exchange(session, { ...context(session), step: request }, STEP_MS);
      showReceipts(session, reply.receipts);
      if (!reply.text) return decision;
      const content = [{ type: "text", text: reply.text }];
      const pack = { id: randomUUID(), role: "user", content, source: { kind: name } };
      return { ...decision, messages: [...decision.messages, pack] };
    } catch (error) {
      log(error); // a throw from here would lose the user's prompt
      return decision;
    }
  }

  ctx.on("agent/pre-step", preStep, { prepend: true });

  ctx.on("tools/pre-execute", async (exec, next) => {
    const decision = await next();
    if (decision.kind === "deny" || !exec.agent || !SHELLS.has(exec.name)) return decision;
    const hold = { name: exec.name, arguments: exec.arguments };
    const reply = await exchange(exec.agent.session, { hold }, HOLD_MS).catch(log);
    return reply?.text ? { kind: "deny", reason: reply.text } : decision;
  });

  // No tools are sent with this, and the host logs no session for it.
  async function complete({ instructions, material }) {
    const { provider, model } = ctx.get("agentDefaultModel").currentSelection();
    const messages = [{ role: "user", content: [{ type: "text", text: material }] }];
    const signal = AbortSignal.timeout(LESSONS_MS);
    let answer = "";
    const request = { provider, model, system: instructions, maxTokens: 8000, messages, signal };
    for await (const chunk of ctx.get("llm").stream(request)) {
      if (chunk.type === "text-delta") answer += chunk.text;
    }
    return answer;
  }

  async function writeLessons(session, past) {
    let [lessons, learned] = [{ past }, 0];
    for (;;) {
      const reply = await exchange(session, { lessons }, REQUEST_MS);
      learned += reply.learned ?? 0;
      if (!reply.assignment) return { ...reply, learned };
      const answer = await complete(reply.assignment).catch((error) => (log(error), ""));
      lessons = { past, session: reply.assignment.session, upto: reply.assignment.upto, answer };
    }
  }

  // One run at a time, so that no session is paid for twice.
  function learn(session, past = false) {
    const run = learning.then(() => writeLessons(session, past));
    learning = run.catch(log);
    return run;
  }

  async function afterTurn(session) {
    const { quiet_ms: quiet } = await learn(session);
    clearTimeout(whenQuiet.get(session));
    whenQuiet.set(session, setTimeout(() => learn(session).catch(log), quiet + 1000).unref());
  }

  // Pre-step sends all that came before it, which leaves each turn's last rows.
  ctx.on("session/event", (session, event) => {
    if (event.type === "turn/end") exchange(session, {}, REQUEST_MS).then(() => afterTurn(session)).catch(log);
  });
  ctx.on("session/disposed", (session) => {
    exchange(session, { ended: true }, STEP_MS).then(() => learn(session)).catch(log);
  });
  ctx.on("agent/created", ({ agent }) => {
    const { header, surface } = agent.session;
    if (config.planFirst && !header.parentSession && !surface.nodes.length) {
      ctx.get("planMode")?.set(agent, true);
    }
  });

  for (const tool of TOOLS) {
    ctx.tools.register({
      name: `${name}_${tool.name}`,
      description: tool.description,
      parameters: tool.inputSchema,
      output: { schema: { type: "string" }, render: (_, text) => [{ type: "text", text }] },
      async execute(args, { agent }) {
        const request = { tool: { name: tool.name, arguments: args } };
        return (await exchange(agent.session, request, REQUEST_MS)).text;
      },
    });
  }

  ctx.commands.register({
    name,
    description: "Recall, notes and cooling",
    input: { hint: "recall | remember | notes | learn | on | off | status | now | restore | cost" },
    async handler({ agent: { session }, rawInput }) {
      try {
        if (rawInput.trim().toLowerCase() === "learn") {
          const { learned, problem } = await learn(session, true);
          return { kind: "success", text: `Lessons learned: ${learned}. ${problem ?? ""}`.trim() };
        }
        const request = { ...context(session), command: rawInput };
        return { kind: "success", text: (await exchange(session, request, REQUEST_MS)).text };
      } catch (error) {
        return { kind: "error", text: error.message };
      }
    },
  });

  // The host lets only a browser that has logged in reach this. The service's token stays here.
  async function answerPanel(web, request) {
    try {
      const { workspaceId, name: operation, body } = await request.json();
      const folder = web.workspaceRegistry.get(workspaceId)?.path;
      if (!folder || !PANELS_OPERATIONS.has(operation)) throw new Error("no such workspace or operation");
      const signal = AbortSignal.timeout(REQUEST_MS);
      const { workspace } = await post("workspace-of", { folder }, signal);
      return Response.json(await post(operation, { ...body, workspace }, signal));
    } catch (error) {
      return Response.json({ error: error.message }, { status: 400 });
    }
  }

  ctx.inject(["connection", "workspaceRegistry"], (web) => {
    const route = { path: "/api/tailrecall/operation", methods: ["POST"], requestBody: "buffered" };
    web.effect(() => web.connection.fetch.register({ ...route, fetch: (request) => answerPanel(web, request) }));
  });

  start();
}
