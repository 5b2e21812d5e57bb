#!/usr/bin/env bats
# gimlet errors scan, train and eval.

load common

# Training on Gimlet's own source needs no network.
PROJECTS=("$ROOT"/{common,graph,fuzzer/exec,fuzzer/triage})

train() {
  gimlet errors train --wordnet none "$@" "${PROJECTS[@]}"
}

sample() {
  cat <<'END'
int parse(const char *text, int mode)
{
    if (!text)
        return fail("invalid argument");
    else if (mode == 2)
        mode += 4;
    else
        mode = 1;
    return 0;
}
END
}

@test "scan lists error branches as a compiler would, and every branch as JSON" {
  sample >a.c
  run -0 --separate-stderr gimlet errors scan a.c
  [[ $output =~ ^a.c:3:5:\ note:\ if\ branch\ handles\ an\ error\ \[score\ 0\.[5-9].\]$ ]]
  for model in svm lstm; do
    same "$(gimlet errors scan --model "$model" --json . |
      jq -c '[.branches[] | [.file, .line, .kind, .error, .score > 0.5, .function]]')" \
      '[["./a.c",3,"if",true,true,"parse"],["./a.c",5,"else-if",false,false,"parse"],["./a.c",7,"else",false,false,"parse"]]'
  done
}

@test "scan gives the same verdicts for CRLF, Latin-1, a byte-order mark and UTF-16" {
  sample >plain.c
  sed 's/$/\r/' plain.c >crlf.c
  sed $'1s|$| /* caf\xe9 */|' plain.c >latin.c
  { printf '\xef\xbb\xbf' && cat plain.c; } >bom.c
  iconv -t UTF-16 plain.c >wide.c
  for file in crlf.c latin.c bom.c wide.c; do
    same "$(gimlet errors scan --json "$file" | jq -c 'del(.branches[].file)')" \
      "$(gimlet errors scan --json plain.c | jq -c 'del(.branches[].file)')"
  done
}

@test "scan skips what it cannot read with a note, and keeps odd names as text" {
  mkdir tree
  sample >$'tree/a"\e[31m\xff.c'
  head -c 100 /dev/zero >tree/binary.c
  truncate -s 17M tree/huge.c
  mkfifo tree/pipe.c
  ln -s nowhere tree/dangling.c
  ln -s . tree/loop
  run -0 --separate-stderr gimlet errors scan --json tree
  same "$(jq '.branches | length' <<<"$output")" 3
  # shellcheck disable=SC2154 # Bats sets it.
  same "$(grep -c 'skipping a source' <<<"$stderr")" 4
  run -0 gimlet errors scan tree
  [[ $output != *$'\e'* ]]
  run -2 gimlet errors scan absent.c
  says "cannot open absent.c"
}

@test "scan takes a list of overrides, and explains" {
  sample >a.c
  printf '# mine\r\nnormal  a.c:3 \r\nerror ./a.c:7\r\nerror a.c:9\r\n' >list
  run -0 gimlet errors scan --overrides list --all --explain a.c
  says "a.c:3:5: note: if branch is ordinary"
  says "a.c:7:5: note: else branch handles an error"
  says "set by list"
  says "a.c:9: the list of overrides names a line with no if or else"
  says "IF ! text THEN return fail errstr ;"
}

@test "both kinds train, score what they held out, and work in the compiler" {
  sample >a.c
  for kind in svm lstm; do
    run -0 train --kind "$kind" --epochs 20 --hold-out graph -o model
    says "held out: $ROOT/graph"
    [[ $output =~ precision\ .*recall\ .*F1\ (0\.[7-9]|1\.0) ]]
    gimlet-cc -O2 -fplugin-arg-gimlet-model=model "$TARGETS/errors/shapes.c" -o program
    gimlet errors sites program | grep -q 'shapes.c:25:'
  done
}

@test "a seed fixes the model, whatever the number of threads" {
  train --kind lstm --epochs 1 -j 1 -o one
  train --kind lstm --epochs 1 -j 3 -o three
  train --kind lstm --epochs 1 --seed 2 -o other
  cmp one three
  run -1 cmp one other
}

@test "the published protocol validates and tests on a fifth each" {
  run -0 train --heuristics --split branches -o model
  says "validation: precision"
  says "against the heuristics: precision"
}

@test "a user's labels, words and rules change what is learnt" {
  mkdir own
  for n in {1..30}; do echo "void f$n(int a) { if (a > $n) { grumble(a); } }"; done >own/a.c
  verdicts() { gimlet errors scan --model model --json own | jq -c '[.branches[].error] | unique'; }
  train -o model own
  same "$(verdicts)" '[false]'
  { printf 'path\tline\tlabel\n' && printf 'a.c\t%d\t1\n' {1..30}; } >labels.tsv
  train -o model --labels labels.tsv own
  same "$(verdicts)" '[true]'
  echo 'word error  grumbl(e|ing)' >rules
  train -o model --rules rules own
  gimlet errors scan --model model --all --explain own | grep -q calls=error
}

@test "WordNet widens the vocabulary" {
  sample | sed 's/invalid argument/a blunder/' >a.c
  echo 'synonyms error  blooper.n.1' >rules
  gimlet errors train --rules rules -o model "$ROOT/graph"
  run -0 gimlet errors scan --model model --all --explain a.c
  says "fail errstr"
  echo 'synonyms error  blooper.n.7' >rules
  run -2 gimlet errors train --rules rules -o model "$ROOT/graph"
  says "WordNet has no sense blooper.n.7"
}

@test "training refuses what it cannot use, and leaves an old model alone" {
  mkdir empty
  echo old >model
  run -2 gimlet errors train -o model empty
  says "training needs both kinds"
  printf '\nerror (unclosed\n' >rules
  run -2 train --rules rules -o model
  says "rules:2: bad pattern: missing closing parenthesis"
  run -2 train -o absent/model
  says "cannot write absent/model"
  same "$(cat model)" old
}

@test "eval counts hits and misses, and follows a line that has moved" {
  mkdir -p trees/demo-1.0
  { echo && sample; } >trees/demo-1.0/a.c
  sha=$(printf 'if (!text)' | sha1sum | head -c 12)
  printf '%s\t%s\t%s\t%s\t%s\t%s\n' package path line kind label line_sha \
    demo a.c 3 if 1 "$sha" demo a.c 6 else-if 1 '' demo a.c 8 else 0 '' demo a.c 8 else '?' '' \
    demo gone.c 1 if 1 '' >labels.tsv
  for folder in trees trees/demo-1.0; do
    same "$(gimlet errors eval --json labels.tsv "$folder" |
      jq -c '[.branches, .true_positives, .false_negatives, .precision * 1, .recall, .not_found, .mistakes[0].line]')" \
      '[3,1,1,1,0.5,1,6]'
  done
  run -0 gimlet errors eval --judge heuristics labels.tsv trees
  says "heuristics: precision 1.000, recall 0.500, F1 0.667"
  run -2 gimlet errors eval labels.tsv
  says "none of the branches"
}

@test "the model that is scored is the one written, and training can start from a shipped one" {
  train --hold-out graph -o scored
  train --split none -o whole
  run -1 cmp scored whole
  sample >a.c
  for kind in svm lstm; do
    run -0 train --from "$kind" --epochs 1 --hold-out graph -o model
    says 'the model that it started from: precision'
    run -1 cmp model "$GIMLET_HOME/share/gimlet/$kind.model"
    same "$(gimlet errors scan --model model a.c | cut -d: -f2)" \
      "$(gimlet errors scan --model "$kind" a.c | cut -d: -f2)"
  done
}

@test "training refuses to start from a model of another kind than --kind names" {
  run -2 train --kind svm --from lstm -o model
  says 'is not of the kind that --kind names'
  [ ! -e model ]
  run -0 train --kind svm --from svm -o model
}

@test "a project is held out by its folder, as the score names it" {
  run -0 train --hold-out "$ROOT/graph/" -o model
  says "held out: $ROOT/graph"
}
