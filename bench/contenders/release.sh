# Another version of Gimlet, built or installed in RELEASE_HOME.
# shellcheck shell=bash
contender gimlet

fuzz_command() {
  gimlet_command "$RELEASE_HOME/bin/gimlet" release "$@"
}
