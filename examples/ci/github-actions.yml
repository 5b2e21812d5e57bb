# Save as .github/workflows/gimlet.yml. In place of OWNER and COMMIT, write the account whose copy
# of Gimlet's repository you use, and the commit or tag to pin it to.
name: Gimlet

on:
  pull_request:
  push:
    # A pull request can restore the caches of the branch that it targets, but not those of others.
    branches: [main]

permissions:
  contents: read
  # These two are only for code scanning.
  actions: read
  security-events: write

jobs:
  fuzz:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/gimlet@COMMIT
