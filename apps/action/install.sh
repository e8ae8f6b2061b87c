# Runs in the Action's own folder, so that no file of the pull request's has a say.
set -euo pipefail

if [ "${GITHUB_EVENT_NAME-}" != pull_request ]; then
  echo "::error::Run this on pull_request. Other events give a job secrets and a token that can write."
  exit 2
fi
npx -y bun install --frozen-lockfile --silent
command -v bwrap >/dev/null || { sudo apt-get update -qq && sudo apt-get install -y -qq bubblewrap; }
bwrap --unshare-all --ro-bind / / true || sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
