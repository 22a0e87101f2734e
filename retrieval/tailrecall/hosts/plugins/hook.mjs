import { spawn } from "node:child_process";

// The hook gives up by itself, sooner. This is for a Python that does not even start.
const PATIENCE_MS = 1500;

// Runs tailrecall's hook as Claude Code would, and gives its output. It never fails.
function runHook(input) {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve({}), PATIENCE_MS);
    const finish = (output) => {
      clearTimeout(timer);
      try {
        const { hookSpecificOutput, systemMessage } = JSON.parse(output);
        const { additionalContext: pack, permissionDecisionReason: held } = hookSpecificOutput ?? {};
        resolve({ pack, held, notice: systemMessage });
      } catch {
        resolve({});
      }
    };
    try {
      const [program, ...args] = COMMANDS.hook;
      const child = spawn(program, args, { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
      const chunks = [];
      child.stdout.on("data", (chunk) => chunks.push(chunk));
      child.on("error", () => finish("")).on("close", () => finish(Buffer.concat(chunks).toString()));
      child.stdin.on("error", () => {}).end(JSON.stringify(input));
    } catch {
      finish("");
    }
  });
}
