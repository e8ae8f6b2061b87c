set -uo pipefail

theseus="$GITHUB_ACTION_PATH/apps/cli/bin/theseus"
export THESEUS_HOME="$RUNNER_TEMP/theseus"
result="$RUNNER_TEMP/theseus.json"
read_json() { (cd "$RUNNER_TEMP" && node -p "const it = JSON.parse(fs.readFileSync(process.argv[1])); $2" "$1"); }

flags=(--goal="$(read_json "$GITHUB_EVENT_PATH" '[it.pull_request.title, it.pull_request.body].join("\n\n").replace(/<!--.*?-->/gs, "").slice(0, 30000)')")
[ -n "$CHECK" ] && flags+=(--check="$CHECK")
[ -n "$SETUP" ] && flags+=(--setup="$SETUP")
[ -n "$REQUIRE" ] && flags+=(--require="$REQUIRE")
# A fork's pull request gets no secret, and is then proven with no challenger.
[ -n "$MODEL" ] && [ -n "${ANTHROPIC_API_KEY-}${OPENAI_API_KEY-}${THESEUS_API_KEY-}" ] && flags+=(--model="$MODEL")

# The runner takes commands from a step's output, and the work's own words are in that.
resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$resume"
"$theseus" prove HEAD --base 'HEAD^1' --sandbox required --json "${flags[@]}" 2>&1 >"$result"
code=$?
if [ "$code" = 2 ]; then
  read_json "$result" 'it.error.message'
else
  "$theseus" report "$(read_json "$result" it.id)" | tee -a "$GITHUB_STEP_SUMMARY"
  echo "status=$(read_json "$result" it.status)" >>"$GITHUB_OUTPUT"
fi
echo "::$resume::"

[ "$code" = 3 ] && [ "$ALLOW_UNVERIFIED" = true ] && exit 0
exit "$code"
