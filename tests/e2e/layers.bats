#!/usr/bin/env bats
# The include graph is the one that docs/architecture.md shows.

load common

# The folders in the last column of a folder's row.
listed() {
  grep "^| \`$1/\` |" "$ROOT/docs/architecture.md" | cut -d '|' -f 4 | tr -c 'a-z\n-' ' '
}

allowed() {
  local folder
  echo "$1"
  for folder in $(listed "$1"); do allowed "$folder"; done
}

@test "each folder includes only from those that the architecture page allows" {
  cd "$ROOT"
  # shellcheck disable=SC2016 # The backquotes are Markdown's.
  folders=$(sed -n 's/^| `\([a-z-]*\)\/` |.*/\1/p' docs/architecture.md | grep -vx cli)
  [ "$(wc -w <<<"$folders")" -ge 10 ]
  for folder in $folders; do
    used=$(grep -rhoP '^#include "\K[a-z-]+(?=/)' "$folder" | sort -u)
    same "$folder: $(comm -23 <(echo "$used") <(allowed "$folder" | sort -u) | xargs)" "$folder: "
  done
}
