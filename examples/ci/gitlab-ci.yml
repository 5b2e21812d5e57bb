# Add to .gitlab-ci.yml. Set the CI/CD variable GIMLET_REPOSITORY to the URL that Gimlet is cloned
# from, and the build command and the program to your project's.
gimlet:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_PIPELINE_SOURCE == "push"
  variables:
    GIT_DEPTH: "0"
  cache:
    key: gimlet
    paths:
      - gimlet-out/corpus
      - gimlet-out/findings
    # A run that fails has the inputs that are most worth keeping.
    when: always
  before_script:
    - apt-get update && apt-get install -y git ca-certificates
    - git clone --depth 1 "$GIMLET_REPOSITORY" /opt/gimlet
    - /opt/gimlet/quickstart build
    - export PATH=/opt/gimlet/build/bin:$PATH
  script:
    - |
      git config --global --add safe.directory "$PWD"
      gimlet ci --base "${CI_MERGE_REQUEST_DIFF_BASE_SHA:-$CI_COMMIT_BEFORE_SHA}" \
        --build '$CC -O2 -g -fsanitize=fuzzer,address *.c -o fuzz' \
        -o gimlet-out --time "${FUZZ_TIME:-5m}" -- ./fuzz
  artifacts:
    when: always
    paths:
      - gimlet-out/findings
      - gimlet-out/ci.*
      - gimlet-out/build-*.log
    reports:
      junit: gimlet-out/ci.junit.xml
