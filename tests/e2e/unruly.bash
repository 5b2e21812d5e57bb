# For tests that run tests/targets/faults.c as $PROGRAM, and may leave a fuzzer running as $FUZZER.
# shellcheck shell=bash disable=SC2034 # The tests read PROGRAM.

setup_file() {
  cd "$BATS_FILE_TMPDIR" && harness faults.c -pthread
}

# Each test has a copy, so that its processes can be told from any other's.
setup() {
  cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR/program" . && PROGRAM=$PWD/program
}

teardown() {
  [ -z "${FUZZER:-}" ] || kill -9 "$FUZZER" 2>/dev/null || true
}
