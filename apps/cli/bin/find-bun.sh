# Sourced. Sets $bun to the Bun that was installed with the package at $root.
# The binary stays in @oven/bun-<platform> until bun's install script, if that was allowed to run, moves it.
# Each is tried, since an old npm also installs the build for another C library.
folder=$root
while [ -n "$folder" ]; do
  for bun in "$folder"/node_modules/bun/../@oven/bun-*/bin/bun "$folder/node_modules/bun/bin/bun.exe"; do
    [ -x "$bun" ] && "$bun" --version >/dev/null 2>&1 && return
  done
  folder=${folder%/*}
done
echo "theseus: its dependencies are not installed. Run \`npx -y bun install\` in $root." >&2
exit 2
