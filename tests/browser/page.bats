#!/usr/bin/env bats
# The page of gimlet report, in a real browser and by keyboard.

load ../e2e/common
load chromium

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  mkdir repository && cd repository || return
  cp "$TARGETS"/{gates.c,choose.h} .
  commit 'Add the gates'
  sed -i '/@large /s/10/11/; /@small_gate /s/q/r/' gates.c
  commit 'Change two lines'
  gimlet-cc -fsanitize=fuzzer gates.c -o program
  seed good 12345678
  seed bad '!'
  gimlet fuzz -i seeds -o ranks --runs 2000 --seed 1 --without comparisons --patch HEAD -- ./program --ranks
  gimlet fuzz -i seeds -o '<img src=x>' --runs 0 -- ./program --crashes || [ $? = 1 ]
  gimlet report ranks '<img src=x>' --html ../page.html
  browser_start "$BATS_FILE_TMPDIR"
}

teardown_file() {
  browser_stop
}

setup() {
  cd "$BATS_FILE_TMPDIR" || return
  : >events
  prefer light
  visit page.html
}

# No test may leave a script error, a breach of the page's policy or a request for anything else.
teardown() {
  same "$(jq -c 'select(.method == "Runtime.exceptionThrown" or .method == "Log.entryAdded" or
    (.method == "Network.requestWillBeSent" and .params.type != "Document"))' "$BROWSER/events")" ''
}

at() {
  grep -n "@$1 " repository/gates.c | cut -d: -f1
}

# text SELECTOR: of every match, between bars.
text() {
  page "[...document.querySelectorAll('$1')].map((element) => element.textContent.trim()).join('|')"
}

@test "the overview has the figures, the plots and the top blockers" {
  same "$(text '.figure h2')" 'Findings|Changed lines reached|Edges|Lines|Functions'
  same "$(text '.plots h2')" 'Edges over time|Patch hits over time|Changed blocks reached'
  same "$(page 'document.querySelector(".plots path").getBBox().height > 20')" true
  [[ $(text '.blocker a') == *"gates.c:$(at large_gate)|"* ]]
}

@test "keys lead from the list of blockers to a line of source, and back" {
  press 4 / s c r a m Enter
  same "$(text '.blocker:first-child a')" "gates.c:$(at large_gate)"
  press j Enter
  same "$(page document.activeElement.id)" "line-$(at medium_gate)"
  same "$(page 'document.elementFromPoint(800, document.activeElement.getBoundingClientRect().y + 5).closest(".line").id')" \
    "line-$(at medium_gate)"
  [[ $(text ':focus + .note') == 'Blocker '*', 10 behind: never went to line'* ]]
  press k k
  same "$(page document.activeElement.id)" "line-$(at large_gate)"
  page 'history.back()' >/dev/null
  eventually test "$(text '#tabs [aria-current]' | cut -d' ' -f1)" = Blockers
}

@test "the source marks what ran, what did not, what changed and what crashed" {
  visit page.html "source/0/1"
  same "$(page "['$(at large)', '$(at small_gate)', '$(at fault)', '$(at after_fault)'].map((line) =>
    document.getElementById('line-' + line).className).join()")" \
    'line missed changed,line ran changed,line ran,line missed'
  same "$(text "#line-$(at fault) + .note")" 'Finding: SEGV'
  same "$(text "#line-$(at fault) .marks")" B
  same "$(text "#line-$(at error_branch) .marks")" '!'
}

@test "a checking build shows its invariants in the source" {
  cd "$BATS_TEST_TMPDIR"
  for n in {10..49}; do seed "$n" "${n}345678"; done
  harness gates.c -fplugin-arg-gimlet-learn
  gimlet invariants mine -i seeds -o mined.txt -- ./program --ranks
  harness gates.c -fplugin-arg-gimlet-invariants=mined.txt
  gimlet report seeds --html page.html -- ./program --ranks
  visit page.html source
  [[ $(text .note.invariant) == *'Likely invariants: '*'size == 8'* ]]
}

@test "the patch names the branch that blocked a changed line" {
  press 3
  same "$(text 'td > .chip')" 'blocked|reached'
  same "$(text 'tr:first-child td a')" "gates.c:$(at large)|gates.c:$(at large_gate)"
}

@test "a finding shows its report, and folds by keyboard" {
  press 2
  [[ $(text 'details[open] pre') == 'SEGV in fault'*'To reproduce'* ]]
  press j Enter
  same "$(text 'details[open]')" ''
}

@test "markup in source and in paths stays text" {
  [[ $(text td) == *'<img src=x>'* ]]
  press 5 6
  [[ $(text .listing) == *"</script><script>document.title = 'owned'</script>"* ]]
  same "$(page '[document.title, document.images.length].join()')" 'program: Gimlet report,0'
}

@test "it follows the system's light or dark, and a key switches it" {
  is_dark='parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 50'
  same "$(page "$is_dark")" false
  prefer dark
  same "$(page "$is_dark")" true
  press t
  same "$(page "$is_dark")" false
}
