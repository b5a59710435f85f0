# A GitHub Actions workflow that fails a pull request if it makes the program slower. Copy it to
# .github/workflows, put your commands in a perfcast.json like the one beside this file, and set the
# repository variable PERFCAST_REPOSITORY to the OWNER/NAME of your copy of perfcast.
name: perfcast
on: pull_request
permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  gate:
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
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: ~/.cache/perfcast
          key: perfcast-${{ github.event.pull_request.base.sha }}

      - name: Compare
        working-directory: project
        run: |
          perfcast diff --git HEAD^ --config perfcast.json --fail-on slower \
            --also ../gate.sarif --also ../gate.html --format markdown >>"$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: always() && hashFiles('gate.html')
        with:
          name: perfcast
          path: gate.html
      # This needs code scanning, which a private repository may lack. Then leave it out.
      - uses: github/codeql-action/upload-sarif@v3
        if: always() && hashFiles('gate.sarif')
        with:
          sarif_file: gate.sarif
          checkout_path: project
          category: perfcast
