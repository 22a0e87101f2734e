// Stands in for an interactive front end: the SDK alone sends a slash command to the model.
import { appendFileSync } from "node:fs";

export const name = "driver";
export const inject = ["commands"];

export function apply(ctx, config) {
  ctx.on("agent/pre-step", async ({ agent, messages, signal }, next) => {
    const line = messages.find((m) => m.source.kind === "user")?.content[0].text;
    if (!line?.startsWith("/")) return next();
    const done = await ctx.commands.execute(agent, line, [], signal);
    appendFileSync(config.said, `${JSON.stringify(done.result ?? done)}\n`);
    return { kind: "reject" };
  });
}
