# Sourced. Sets $bun to the Bun that was installed with the package at $root.
# The binary stays in @oven/bun-<platform> until bun's install script, if that was allowed to run, moves it.
folder=$root
while [ -n "$folder" ]; do
  for bun in "$folder"/node_modules/bun/../@oven/bun-*/bin/bun "$folder/node_modules/bun/bin/bun.exe"; do
    [ -x "$bun" ] && return
  done
  folder=${folder%/*}
done
echo "theseus: its dependencies are not installed. Run \`npx -y bun install\` in $root." >&2
exit 2
