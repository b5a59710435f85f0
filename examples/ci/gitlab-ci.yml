# A GitLab job that fails a merge request if it makes the program slower. Add it to .gitlab-ci.yml,
# put your commands in a perfcast.json like the one beside this file, and set the variable
# PERFCAST_REPOSITORY to the URL of your copy of perfcast.
perfcast:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    XDG_CACHE_HOME: $CI_PROJECT_DIR/.cache
  cache:
    key: perfcast
    paths: [.cache/perfcast]
    when: always
  before_script:
    - apt-get update
    - apt-get install -y --no-install-recommends ca-certificates git make
    - git clone --depth 1 "$PERFCAST_REPOSITORY" /opt/perfcast
    - make -C /opt/perfcast install
  # The first variable is set where the pipeline runs on the merged result.
  script:
    - |
      perfcast diff --git "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}" \
        --config perfcast.json --fail-on slower --also gate.md --also gate.html
  artifacts:
    when: always
    expose_as: perfcast
    paths: [gate.html, gate.md]
