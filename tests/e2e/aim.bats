#!/usr/bin/env bats
# What a change marks when the text alone does not show it, and which lines take that status.

load common

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  echo 'int LLVMFuzzerTestOneInput(const char *d, unsigned long n) { return 0; }' >harness.in
}

# build OUTPUT: from every source file here, with FLAGS.
build() {
  local compiler=gimlet-cc
  [ -e p.cc ] && compiler=gimlet-c++
  [ -e harness.o ] || gimlet-cc -xc -c harness.in -o harness.o
  "$compiler" -fsanitize=fuzzer ${FLAGS:+"$FLAGS"} ./*.c* harness.o -o "$1"
}

# marked FILE SED_SCRIPT: the functions that the edit marks, given the old build.
marked() {
  commit old
  build old
  sed -i "$2" "$1"
  build new
  gimlet patch WORKTREE --old ./old --json -- ./new | jq -r '[.functions[].name] | sort | join(" ")'
}

@test "a store's width, a member's offset, a scope and an enumerator in a table are seen" {
  cat >p.c <<'EOF'
struct record { int tag, value; };
enum { SMALL, LARGE };
const char kinds[] = {SMALL, LARGE};
void use(const char *text) {}
void widen(char *s) { *(short *)s = 0; }
int tag(struct record *r) { return r->tag; }
int value(struct record *r) { return r->value; }
int kind(int i) { return kinds[i]; }
void scope(int n) {
    const char *name = "";
    char text[4];
    if (n) {
        name = text;
    }
    use(name);
}
EOF
  same "$(marked p.c 's/(short/(int/; s/tag, value/tag, flags, value/; s/enum { /&TINY, /
    /^    char text/d; s/if (n) {/& char text[4];/')" 'kind scope value widen'
}

@test "a qualified callee, a handler's type and a new instance are seen" {
  cat >p.cc <<'EOF'
namespace safe { int get(int i) { return i; } }
namespace fast { int get(int i) { return i; } }
template <int N> int times(int i) { return N * i; }
struct narrow {};
struct wide {};
using caught = narrow;
void (*risky)();
int call(int i) { return safe::get(i); }
int scale(int i) { return times<2>(i); }
int guard() { try { risky(); } catch (caught &) { return 1; } return 0; }
EOF
  same "$(marked p.cc 's/safe::get/fast::get/; s/times<2>/times<3>/; s/= narrow/= wide/')" \
    'call guard scale times<3>'
}

@test "a flag that changes only a variable marks its readers, and a renamed type marks nothing" {
  printf 'struct a { int x; };\nint limit = LIMIT;\nint get(void) { return limit; }\n' >p.c
  echo 'int other(int n) { return n; }' >>p.c
  commit old
  FLAGS=-DLIMIT=1 build old
  sed -i 's/struct a/struct b/' p.c
  FLAGS=-DLIMIT=2 build new
  same "$(gimlet patch WORKTREE --old ./old -- ./new)" 'p.c: get: 1 block, at 3'
}

@test "default arguments and constexpr functions mark their callers, with no old build" {
  cat >p.cc <<'EOF'
struct walker { int step(int by = 1); };
constexpr int twice(int v) { return v * 2; }
int walker::step(int by) { return by; }
int walk(walker &w) { return w.step(); }
int size() { constexpr int n = twice(4); return n; }
EOF
  commit old
  sed -i 's/by = 1/by = 2/; s/v \* 2/v * 3/' p.cc
  build new
  same "$(gimlet patch WORKTREE --json -- ./new | jq -r '[.functions[].name] | join(" ")')" 'size walk'
}

@test "a changed declaration takes the status of what it alters, and a new one has no code" {
  cat >p.c <<'EOF'
volatile int never, sink;
int LLVMFuzzerTestOneInput(const char *data, unsigned long size)
{
    int early;
    int late;
    early = size;
    sink = early;
    if (never)
        sink = late = size;
    return 0;
}
EOF
  commit old
  sed -i 's/int early;/char early;/; s/int late;/char late;\n    int spare;/' p.c
  gimlet-cc -fsanitize=fuzzer p.c -o new
  seed a a
  gimlet report seeds --patch WORKTREE --json -- ./new >report.json
  same "$(jq -r '[.patch.lines[] | "\(.line)=\(.status)"] | join(" ")' report.json)" \
    '4=reached 5=blocked 6=no-code'
}

@test "a build that lacks a one-line change is pointed out" {
  echo 'int f(int n) { return n > 1; }' >p.c
  commit old
  build old
  sed -i 's/> 1/> 2/' p.c
  run -0 gimlet patch WORKTREE -- ./old
  says 'built from p.c as it was before'
}

@test "hunks that later patches moved or edited are still found" {
  fn() { printf 'int %s(int x)\n{\n  if (x > %s)\n    return x * %s;\n  return -%s;\n}\n\n\n\n\n' "$1" "$2" "$3" "$3"; }
  { fn ash 1 11 && fn elm 2 22 && fn oak 5 55; } >v0
  { fn ash 10 11 && fn elm 20 22 && fn oak 50 55; } >v1
  run -1 diff -u -L a/p.c -L b/p.c v0 v1
  echo "$output" >first.diff
  { fn fir 3 33 && fn ash 100 11 && fn elm 20 22; } >p.c
  build new
  run -0 --separate-stderr gimlet patch first.diff --json -- ./new
  same "$(jq -r '[.functions[].name] | join(" ")' <<<"$output")" 'ash elm'
  # shellcheck disable=SC2154 # Bats sets it.
  [[ $stderr == *'1 of the hunks of first.diff fit nowhere in p.c'* ]]
  { echo 'diff --git a/p.c b/p.c' && diff -c -L a/p.c -L b/p.c v0 v1; } >context.diff || true
  run -2 gimlet patch context.diff -- ./new
  says 'context diff'
}

@test "filters, a sparse or split index and SHA-256 give the change or the true cause" {
  mkdir other
  echo 'int unused;' >other/x.h
  echo 'int f(int n) { return n + 1; }' >p.c
  echo 'int g(int n) { return n; }' >q.c
  echo '*.c filter=x' >.gitattributes
  git init --quiet
  git config filter.x.clean base64
  git config filter.x.smudge 'base64 -d'
  commit old
  sed -i 's/n + 1/n + 2/' p.c
  commit new
  build new
  for form in 'update-index --split-index' 'update-index --no-split-index' \
    'sparse-checkout set --sparse-index none'; do
    # shellcheck disable=SC2086 # It is several words.
    git $form
    same "$(gimlet patch HEAD~1..WORKTREE -- ./new)" 'p.c: f: 2 blocks, at 1'
  done
  git init --quiet --object-format=sha256 long
  run -2 gimlet patch HEAD --repo long -- ./new
  says SHA-256
}
