const WATCHED = new Set(["bash", "powershell", "read", "edit", "write"]);

export default function tailrecall(pi) {
  const hook = (name, { cwd, sessionManager }, more) =>
    runHook({
      hook_event_name: name,
      session_id: sessionManager.getSessionId(),
      // A session that pi does not save is not archived either.
      transcript_path: sessionManager.getSessionFile() ?? "unsaved",
      cwd,
      ...more,
    });

  const [command, ...args] = COMMANDS.mcp;
  pi.registerMcpServer?.("tailrecall", { command, args, exposure: "direct" });

  pi.on("session_start", async (_, ctx) => {
    const { notice } = await hook("SessionStart", ctx);
    if (notice && ctx.hasUI) ctx.ui.notify(notice, "info");
  });

  pi.on("before_agent_start", async ({ prompt }, ctx) => {
    const { pack } = await hook("UserPromptSubmit", ctx, { prompt });
    if (pack) return { message: { customType: "tailrecall", content: pack, display: false } };
  });

  pi.on("tool_call", async ({ toolName, input }, ctx) => {
    if (toolName !== "bash" && toolName !== "powershell") return;
    const { held } = await hook("PreToolUse", ctx, { tool_name: toolName, tool_input: input });
    if (held) return { block: true, reason: held };
  });

  pi.on("tool_result", async ({ toolName, input, content, isError, parentToolCallId }, ctx) => {
    // What a script's own calls return goes to the script, and not to the model.
    if (parentToolCallId || !(isError || WATCHED.has(toolName))) return;
    const { pack } = await hook(isError ? "PostToolUseFailure" : "PostToolUse", ctx, {
      tool_name: toolName,
      tool_input: input,
      tool_response: content.map((block) => block.text ?? "").join("\n"),
    });
    if (pack) return { content: [...content, { type: "text", text: pack }] };
  });

  pi.on("agent_end", async (_, ctx) => void (await hook("Stop", ctx)));
  pi.on("session_shutdown", async (_, ctx) => void (await hook("SessionEnd", ctx)));
}
