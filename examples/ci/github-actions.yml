# Save as .github/workflows/gimlet.yml. Set the repository variable GIMLET_REPOSITORY to the URL
# that Gimlet is cloned from, and BUILD and PROGRAM to your project's.
name: Gimlet

on:
  pull_request:
  push:
    # A pull request can restore the caches of the branch that it targets, but not those of others.
    branches: [main]

permissions:
  contents: read
  security-events: write

jobs:
  fuzz:
    runs-on: ubuntu-latest
    container: debian:12
    env:
      BUILD: $CC -O2 -g -fsanitize=fuzzer,address *.c -o fuzz
      PROGRAM: ./fuzz
      BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
      GIMLET_REPOSITORY: ${{ vars.GIMLET_REPOSITORY }}
    steps:
      # Before the checkout, which without git would download the files and no history.
      - name: Install Gimlet
        run: |
          apt-get update && apt-get install -y git ca-certificates zstd
          git clone --depth 1 "$GIMLET_REPOSITORY" /opt/gimlet
          /opt/gimlet/quickstart build
          echo /opt/gimlet/build/bin >>"$GITHUB_PATH"

      - uses: actions/checkout@v4
        with:
          fetch-depth: 0

      - uses: actions/cache/restore@v4
        with:
          path: gimlet-out
          key: gimlet-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: gimlet-

      - name: Fuzz the change
        run: |
          git config --global --add safe.directory "$PWD"
          gimlet ci --base "$BASE" --build "$BUILD" -o gimlet-out --time "${FUZZ_TIME:-5m}" -- "$PROGRAM"

      # A run that fails has the inputs that are most worth keeping.
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: gimlet-out
          key: gimlet-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('gimlet-out/ci.md') != '' }}
        run: cat gimlet-out/ci.md >>"$GITHUB_STEP_SUMMARY"

      # This needs code scanning, which a private repository may not have.
      - uses: github/codeql-action/upload-sarif@v3
        if: ${{ !cancelled() && hashFiles('gimlet-out/ci.sarif') != '' }}
        continue-on-error: true
        with:
          sarif_file: gimlet-out/ci.sarif
          category: gimlet

      - uses: actions/upload-artifact@v4
        if: ${{ failure() }}
        with:
          name: gimlet
          path: |
            gimlet-out/findings
            gimlet-out/ci.*
            gimlet-out/build-*.log
