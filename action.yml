name: Gimlet
description: Fuzzes what a pull request or a push changed in a C or C++ project.
inputs:
  time:
    description: How long to fuzz.
    default: 5m
  arguments:
    description: Further arguments of gimlet ci, as a shell would take them.
    default: ""
runs:
  using: composite
  steps:
    - name: Name this build of Gimlet
      id: gimlet
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/quickstart" packages build
        echo "key=$("$GITHUB_ACTION_PATH/packaging/ci-install" --key)" >>"$GITHUB_OUTPUT"

    - uses: actions/cache/restore@v5
      id: cached
      with:
        path: ${{ runner.temp }}/gimlet
        key: gimlet-itself-${{ steps.gimlet.outputs.key }}

    - name: Install Gimlet
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/packaging/ci-install" "$RUNNER_TEMP/gimlet"
        echo "$RUNNER_TEMP/gimlet/bin" >>"$GITHUB_PATH"

    - uses: actions/cache/save@v5
      if: ${{ steps.cached.outputs.cache-hit != 'true' }}
      with:
        path: ${{ runner.temp }}/gimlet
        key: gimlet-itself-${{ steps.gimlet.outputs.key }}

    # The builds, the corpus and the findings. Each job of a matrix has its own.
    - uses: actions/cache/restore@v5
      with:
        path: .gimlet
        key: gimlet-${{ github.job }}-${{ strategy.job-index }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: gimlet-${{ github.job }}-${{ strategy.job-index }}-

    - name: Fuzz the change
      shell: bash
      env:
        FUZZ_TIME: ${{ inputs.time }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        git config --global --add safe.directory "$PWD"
        # The checkout has one commit by default. The history is fetched for the commit itself,
        # since a pull request's merge is on no branch.
        [ "$(git rev-parse --is-shallow-repository)" = false ] || git fetch --quiet --unshallow origin "$GITHUB_SHA" '+refs/heads/*:refs/remotes/origin/*'
        # If Gimlet cannot start, the cached run's reports must not pass for this one's.
        rm -f .gimlet/ci.*
        status=0
        printf %s "$ARGUMENTS" | xargs gimlet ci --time "$FUZZ_TIME" || status=1
        [ ! -e .gimlet/ci.md ] || cat .gimlet/ci.md >>"$GITHUB_STEP_SUMMARY"
        exit "$status"

    # A run that fails has the inputs that are most worth keeping.
    - uses: actions/cache/save@v5
      if: ${{ !cancelled() }}
      with:
        path: .gimlet
        key: gimlet-${{ github.job }}-${{ strategy.job-index }}-${{ github.run_id }}-${{ github.run_attempt }}

    # This needs code scanning and a token that may write to it, which a fork's run lacks.
    - uses: github/codeql-action/upload-sarif@v4
      if: ${{ !cancelled() && hashFiles('.gimlet/ci.sarif') != '' }}
      continue-on-error: true
      with:
        sarif_file: .gimlet/ci.sarif
        category: gimlet

    - uses: actions/upload-artifact@v6
      if: ${{ failure() }}
      with:
        name: gimlet-${{ github.job }}-${{ strategy.job-index }}
        include-hidden-files: true
        path: |
          .gimlet/findings
          .gimlet/behavior
          .gimlet/slowdowns
          .gimlet/ci.*
          .gimlet/build-*.log
