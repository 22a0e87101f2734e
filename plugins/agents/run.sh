#!/bin/sh
# Usage: run.sh HOST hook|mcp
# Runs tailrecall for a host's plugin, unless it is missing or `tailrecall install` has set it up too.
host=$1 role=$2
case $host in
  claude-code) settings=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json ;;
  codex) settings=${CODEX_HOME:-$HOME/.codex}/hooks.json ;;
  gemini-cli) settings=${GEMINI_CLI_HOME:-$HOME}/.gemini/settings.json ;;
esac

is_installed() {
  [ -f "$settings" ] && tr -d ' \t\r\n",' <"$settings" | grep -q "tailrecallhook$host"
}

say_once_that_it_is_missing() {
  told=${XDG_STATE_HOME:-$HOME/.local/state}/tailrecall/missing-in-$host
  [ -e "$told" ] && return
  mkdir -p "${told%/*}" && : >"$told" &&
    echo '{"systemMessage": "The tailrecall plugin needs the tailrecall command on your PATH. Run `uv tool install --torch-backend cpu .` in a clone of its repository, and then `tailrecall ingest`."}'
}

# A host reports a server that exits as broken, so this one stays, and has no tools.
serve_no_tools() {
  while IFS= read -r line; do
    id=$(printf '%s' "$line" | sed -nE 's/.*"id": ?("[^"]*"|[0-9]+).*/\1/p')
    case $line in
      *'"initialize"'*)
        answer='"result":{"protocolVersion":"2025-06-18","capabilities":{},"serverInfo":{"name":"tailrecall","version":"0"}}' ;;
      *'"tools/list"'*) answer='"result":{"tools":[]}' ;;
      *) answer='"error":{"code":-32601,"message":"no such method"}' ;;
    esac
    [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$answer"
  done
}

if ! is_installed && command -v tailrecall >/dev/null; then
  unset PYTHONPATH PYTHONHOME # they are the project's, and would stand in for tailrecall's modules
  if [ "$role" = hook ]; then tailrecall hook "$host"; else exec tailrecall mcp; fi
elif [ "$role" = mcp ]; then
  serve_no_tools
else
  cat >/dev/null
  is_installed || say_once_that_it_is_missing
fi
exit 0 # some hosts refuse the prompt if a hook fails
