# Drives one tab of headless Chromium, by the DevTools protocol over two named pipes.
# shellcheck shell=bash

# browser_start FOLDER: keeps the pipes and the profile there. CHROMIUM may name the program.
browser_start() {
  local program=${CHROMIUM:-$(command -v chromium || command -v chromium-browser)} flags=()
  [ -n "$program" ] || { echo 'Chromium is not on PATH. Install it, or set CHROMIUM.' >&2 && return 1; }
  # Its sandbox refuses to start as root.
  [ "$(id -u)" != 0 ] || flags=(--no-sandbox)
  export BROWSER=$1
  mkfifo "$BROWSER/orders" "$BROWSER/answers"
  "$program" --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --hide-scrollbars "${flags[@]}" --remote-debugging-pipe \
    --user-data-dir="$BROWSER/profile" 3<>"$BROWSER/orders" 4<>"$BROWSER/answers" >"$BROWSER/log" 2>&1 &
  export BROWSER_PID=$!

  local tab
  tab=$(devtools Target.createTarget '{url: "about:blank"}' | jq -r .targetId)
  BROWSER_TAB=$(devtools Target.attachToTarget "{targetId: \"$tab\", flatten: true}" | jq -r .sessionId)
  export BROWSER_TAB
  devtools Runtime.enable
  devtools Log.enable
  devtools Network.enable
  devtools Emulation.setFocusEmulationEnabled '{enabled: true}'
  devtools Emulation.setDeviceMetricsOverride '{width: 1280, height: 800, deviceScaleFactor: 1, mobile: false}'
} >/dev/null

browser_stop() {
  kill "$BROWSER_PID"
  wait "$BROWSER_PID" || true
}

# devtools METHOD [PARAMETERS [JQ_OPTION]...]: prints the result. Events go to $BROWSER/events.
devtools() {
  local id=$RANDOM message
  {
    jq -jnc "${@:3}" "{id: $id, method: \"$1\", params: (${2:-"{}"})} +
      if env.BROWSER_TAB then {sessionId: env.BROWSER_TAB} else {} end"
    printf '\0'
  } 1<>"$BROWSER/orders"
  while IFS= read -r -d '' -t 60 message; do
    if [[ $message == "{\"id\":$id,"* ]]; then
      jq -c '.result // error(.error.message)' <<<"$message"
      return
    fi
    printf '%s\n' "$message" >>"$BROWSER/events"
  done <>"$BROWSER/answers"
  echo "Chromium did not answer $1: $(cat "$BROWSER/log")" >&2
  return 1
}

# page EXPRESSION: prints its value, once the page has drawn what it was about to.
page() {
  # shellcheck disable=SC2016 # The variable is jq's.
  devtools Runtime.evaluate '{expression: $code, awaitPromise: true, returnByValue: true}' \
    --arg code "new Promise((go) => requestAnimationFrame(() => setTimeout(go))).then(() => ($1))" |
    jq -r 'if .exceptionDetails then error(.result.description) else .result.value end'
}

# visit FILE [ANCHOR]
visit() {
  devtools Page.navigate '{url: "about:blank"}'
  # shellcheck disable=SC2016 # The variables are jq's.
  devtools Page.navigate '{url: ("file://" + ($path | @uri | gsub("%2F"; "/")) + "#" + $anchor)}' \
    --arg path "$(realpath "$1")" --arg anchor "${2-}"
  page 'document.readyState === "complete" || new Promise((go) => addEventListener("load", () => go()))'
} >/dev/null

# press KEY...: each is a character, Enter or Tab.
press() {
  local key extra
  for key; do
    case $key in
    Enter) extra='windowsVirtualKeyCode: 13, text: "\r"' ;;
    Tab) extra='windowsVirtualKeyCode: 9' ;;
    *) extra="text: \"$key\"" ;;
    esac
    devtools Input.dispatchKeyEvent "{type: \"keyDown\", key: \"$key\", $extra}"
    page null
  done
} >/dev/null

# prefer light|dark
prefer() {
  devtools Emulation.setEmulatedMedia "{features: [{name: \"prefers-color-scheme\", value: \"$1\"}]}"
} >/dev/null
