name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    # Each binary is built and tested on its own architecture, where Bun also compiles ahead of time.
    strategy:
      matrix:
        builder: [bun, deno]
        architecture: [amd64, arm64]
        include:
          - { architecture: amd64, runner: ubuntu-24.04 }
          - { architecture: arm64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - uses: mamba-org/setup-micromamba@v2
      - name: Check that the tag is this version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version deno.json)"
      - name: Install the shells, and let the tests make user namespaces
        run: |
          sudo apt-get update
          sudo apt-get install -y zsh fish
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: deno install --frozen
      - run: deno run -A scripts/tools.ts
      - run: deno task dist ${{ matrix.builder }} ${{ matrix.architecture }}
      - name: Run the black-box tests on the binary
        run: deno test -A --no-check --parallel tests/cli
        env:
          NYL_BIN: dist/nyl-linux-${{ matrix.architecture }}
          NYL_REQUIRE_TOOLS: "1"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.builder }}-${{ matrix.architecture }}
          path: dist/*.tar.gz

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --notes "See CHANGELOG.md." -- *.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
