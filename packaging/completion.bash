# Completes gimlet's commands, options and their choices from its own --help, and otherwise files.
# shellcheck shell=bash

_gimlet_words() {
  local help words=() word
  help=$("$1" --help)
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [ "$word" != -- ] || return 0
    if [[ $word != -* && $help == *$'\n'"  $word "* ]]; then
      words+=("$word")
      help=$("$1" "${words[@]}" --help)
    fi
  done
  awk -v typed="$2" -v previous="$3" '
    /^  [a-z]/ || (/^  -/ && typed ~ /^-/) { print $1 }
    /^  -/ && $1 == previous && $2 ~ /\|/ { gsub(/\|/, "\n", $2); print $2 }' <<<"$help"
}

_gimlet() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    [[ $word != "$2"* ]] || COMPREPLY+=("$word")
  done < <(_gimlet_words "${1/#\~/$HOME}" "$2" "$3" 2>/dev/null)
}

complete -o default -F _gimlet gimlet
