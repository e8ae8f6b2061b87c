#!/usr/bin/env bash
# Passes on the one line, if any, that Theseus has for a new session. Whatever happens, it exits 0 within 5 seconds.

say() {
  [ -z "$1" ] || printf '{"systemMessage":"%s","hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"%s"}}\n' "$1" "$1"
  exit 0
}

theseus=${THESEUS_HOME:-$HOME/.theseus}/bin/theseus
[ -x "$theseus" ] || theseus=$(command -v theseus) || say "Use the Theseus plugin's setup skill to install Theseus, which is missing."

exec 3< <(exec "$theseus" hook "${0%/hooks/*}/compatibility.yaml" </dev/null 2>/dev/null)
IFS= read -r -t 3 line <&3 && say "${line//[\"\\[:cntrl:]]/}"
kill -KILL $! 2>/dev/null
say "Theseus did not answer. Use the Theseus plugin's doctor skill."
