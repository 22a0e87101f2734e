import { homedir } from "node:os";
import { join, resolve } from "node:path";

const WATCHED = new Set(["bash", "read", "edit", "write", "apply_patch"]);
const DATA = join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "opencode");
const DATABASE = resolve(DATA, process.env.OPENCODE_DB || "opencode.db");

export const Tailrecall = async ({ directory }) => {
  let stopping;
  const hook = (name, session, more) =>
    runHook({
      hook_event_name: name,
      session_id: session,
      transcript_path: join(DATABASE, session),
      cwd: directory,
      ...more,
    });

  return {
    async config(config) {
      config.mcp = { tailrecall: { type: "local", command: COMMANDS.mcp }, ...config.mcp };
    },

    // As a part of the prompt, the pack is saved with it, and every later request has it unchanged.
    async "chat.message"({ sessionID }, { message, parts }) {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n");
      const { pack } = await hook("UserPromptSubmit", sessionID, { prompt });
      if (!pack) return;
      const id = `${parts.at(-1).id}z`; // parts are sorted by their ids
      parts.push({ id, sessionID, messageID: message.id, type: "text", text: pack, synthetic: true });
    },

    async "tool.execute.before"({ tool, sessionID }, { args }) {
      if (tool !== "bash") return;
      const { held } = await hook("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (held) throw new Error(held); // the model gets this as the call's result
    },

    async "tool.execute.after"({ tool, sessionID, args }, result) {
      if (!WATCHED.has(tool)) return;
      const name = result.metadata?.exit ? "PostToolUseFailure" : "PostToolUse";
      const call = { tool_name: tool, tool_input: args, tool_response: result.output };
      const { pack } = await hook(name, sessionID, call);
      if (pack) result.output += `\n\n${pack}`;
    },

    async event({ event }) {
      if (event.type === "session.idle") stopping = hook("Stop", event.properties.sessionID);
    },

    dispose: async () => void (await stopping),
  };
};
