#!/usr/bin/env bats

load common

@test "the demo finds the bug of its second commit" {
  run -0 "$ROOT/examples/demo" 'a folder'
  says 'heap-buffer-overflow'
  says 'read_cues'
  says '16 of 16 changed lines of code reached'
}
