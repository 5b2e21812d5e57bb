# Add to .gitlab-ci.yml. Set GIMLET_REPOSITORY to the URL of the copy of Gimlet's repository that
# you use, and GIMLET_COMMIT to the commit or tag to pin it to.
gimlet:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_PIPELINE_SOURCE == "push"
  variables:
    GIT_DEPTH: "0"
    GIMLET_REPOSITORY: https://example.org/gimlet.git
    GIMLET_COMMIT: main
  cache:
    # Gimlet and the builds. GitLab keeps those of protected branches apart, as programs should be.
    - key: gimlet
      paths: [.gimlet]
      when: always
    # The corpus is only data, so merge requests may start from that of the main branch.
    - key: gimlet-corpus
      paths: [.gimlet/corpus, .gimlet/programs/*/corpus]
      unprotect: true
      when: always
  before_script:
    # The cache has the reports of an earlier run.
    - rm -f .gimlet/ci.*
    # Add the packages that your own build needs.
    - apt-get update && apt-get install -y git ca-certificates
    - git clone --quiet "$GIMLET_REPOSITORY" /opt/gimlet
    - git -C /opt/gimlet checkout --quiet "$GIMLET_COMMIT"
    - /opt/gimlet/packaging/ci-install .gimlet/tool
    - export PATH=$PWD/.gimlet/tool/bin:$PATH
  script:
    - |
      git config --global --add safe.directory "$PWD"
      gimlet ci --time "${FUZZ_TIME:-5m}"
  artifacts:
    when: always
    paths:
      - .gimlet/findings
      - .gimlet/ci.*
      - .gimlet/build-*.log
    reports:
      junit: .gimlet/ci.junit.xml
