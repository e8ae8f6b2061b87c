# The checkout is the pull request merged into its base, which is that commit's first parent. A shallow one lacks it.
set -euo pipefail

if [ "$(git cat-file commit HEAD | sed '/^$/q' | grep -c '^parent ')" != 2 ] || [ "$(git rev-parse HEAD)" != "$GITHUB_SHA" ]; then
  echo "::error::HEAD is not the pull request's merge commit. Leave out the ref of actions/checkout."
  exit 2
fi
git rev-parse --quiet --verify 'HEAD^1' >/dev/null && exit

# The empty value clears any header that the checkout has kept.
header="http.$GITHUB_SERVER_URL/.extraheader"
GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=$header GIT_CONFIG_VALUE_0='' GIT_CONFIG_KEY_1=$header \
  GIT_CONFIG_VALUE_1="Authorization: basic $(printf 'x-access-token:%s' "$TOKEN" | base64 -w0)" \
  git fetch --quiet --no-tags --depth=2 origin "$GITHUB_SHA"
