#!/usr/bin/env bats
# The fuzzing step of the action and of each example, in a repository as its service checks it out.
# Upstream, main has gained a bug in another function since the branch "change" left it.

load common

setup() {
  export HOME=$BATS_TEST_TMPDIR GIT_CONFIG_GLOBAL=$BATS_TEST_TMPDIR/gitconfig FUZZ_TIME=1
  mkdir "$HOME/upstream" && cd "$HOME/upstream" || return
  cp "$TARGETS"/services/* .
  seed ours O && seed theirs T
  commit first
  git checkout --quiet -b change
  plant ours && commit 'our bug'
  echo notes >README && commit 'our notes'
  git checkout --quiet main
  plant theirs && commit 'their bug'
}

plant() {
  sed -i "s|return 1; /\* $1|abort(); /* $1|" harness.c
}

# fetch [OPTION]... REFSPEC: makes the job's folder, with only that, and with a detached head.
fetch() {
  git init --quiet "$HOME/job" && cd "$HOME/job" || return
  git remote add origin "file://$HOME/upstream"
  git fetch --quiet --no-tags origin "$@"
  git checkout --quiet --detach FETCH_HEAD
}

# step FILE FIRST LAST: runs the file's lines from the first pattern to the last, as a service does.
step() {
  bash -e <(sed -n "/$2/,/$3/p" "$ROOT/$1")
}

action() {
  GITHUB_SHA=$(git rev-parse HEAD) GITHUB_STEP_SUMMARY=$HOME/summary ARGUMENTS="--seed '1'" \
    step action.yml safe.directory 'exit '
}

blames_only_ours() {
  same "$(jq -r '[.findings[] | select(.fails).site.function] | join(" ")' .gimlet/ci.json)" ours
}

@test "GitHub: a pull request's merge is blamed for its own bug, and not for main's" {
  git checkout --quiet --detach && git merge --quiet --no-edit change
  git update-ref refs/pull/1/merge HEAD
  git checkout --quiet main
  fetch --depth 1 +refs/pull/1/merge:refs/remotes/pull/1/merge
  GITHUB_BASE_REF=main run -1 action
  blames_only_ours
  grep -q 'in ours' "$HOME/summary"
}

@test "GitHub: a branch's first push, which has a base of zeros, is judged whole" {
  fetch --depth 1 +refs/heads/change:refs/remotes/origin/change
  printf '{"before": "%040d"}' 0 >"$HOME/event.json"
  GITHUB_EVENT_PATH=$HOME/event.json run -1 action
  blames_only_ours
}

@test "GitHub: a run that cannot start does not show the cached run's summary" {
  mkdir .gimlet && echo Passed >.gimlet/ci.md
  FUZZ_TIME=soon run -1 action
  [ ! -e "$HOME/summary" ]
}

@test "the key of a cached Gimlet follows its sources, and not its build" {
  mkdir -p packaging build ci/project/build && cp "$ROOT/packaging/ci-install" packaging
  key=$(packaging/ci-install --key)
  echo object >build/a.o
  same "$(packaging/ci-install --key)" "$key"
  echo source >ci/project/build/a.c
  [ "$(packaging/ci-install --key)" != "$key" ]
}

@test "GitLab: a merge request is judged from where it starts" {
  fetch +refs/heads/change:refs/pipelines/1
  CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse HEAD~2) CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main \
    run -1 step examples/ci/gitlab-ci.yml safe.directory 'gimlet ci'
  blames_only_ours
  xmllint --noout .gimlet/ci.junit.xml
}

@test "Jenkins: the target of a pull request is fetched, and the corpus is kept for the next" {
  fetch +refs/heads/change:refs/remotes/origin/PR-1
  JOB_NAME=project/PR-1 CHANGE_TARGET=main run -1 step examples/ci/Jenkinsfile cache= 'exit '
  blames_only_ours
  same "$(ls "$HOME/.cache/gimlet/jobs/project/corpus")" "$(ls .gimlet/corpus)"

  # Another branch has a workspace of its own, and lacks a file.
  [ -n "$(find "$HOME/.cache" -name README)" ]
  git clone --quiet "$HOME/upstream" "$HOME/main" && cd "$HOME/main"
  JOB_NAME=project/main run -1 step examples/ci/Jenkinsfile cache= 'exit '
  same "$(jq -r '.findings[] | select(.fails).site.function' .gimlet/ci.json)" theirs
  same "$(find "$HOME/.cache" -name README)" ''
}
