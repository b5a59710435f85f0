# A GitHub Actions workflow that fails a pull request if it makes a function slower. Nothing of the
# project is run. Copy it to .github/workflows, and set the repository variable PERFCAST_REPOSITORY
# to the OWNER/NAME of your copy of perfcast.
name: perfcast
on: pull_request
permissions:
  contents: read

jobs:
  diff:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Prepare
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates git make

      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.PERFCAST_REPOSITORY }}
          path: perfcast
      - name: Install
        run: |
          make -C perfcast install

      # This checks out the request merged into its base, which is then HEAD's first parent.
      - uses: actions/checkout@v4
        with:
          path: project
          fetch-depth: 2
      # Any step that writes a compile_commands.json will do.
      - name: Configure
        working-directory: project
        run: |
          cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_EXPORT_COMPILE_COMMANDS=ON

      - name: Compare
        working-directory: project
        run: |
          status=0
          perfcast diff --git HEAD^ -p build --fail-on slower >build/verdicts || status=$?
          cat build/verdicts
          sed 's/^/    /' build/verdicts >>"$GITHUB_STEP_SUMMARY"
          exit "$status"
