name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    # Each Linux binary is built and tested on its own architecture, where Bun also compiles ahead of time. The binary
    # for Macs of that architecture is built beside it, and tested in the next job.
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
          sudo apt-get install -y zsh fish jsonnet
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

  macos:
    needs: build
    strategy:
      matrix:
        builder: [bun, deno]
        architecture: [amd64, arm64]
        include:
          - { architecture: amd64, runner: macos-15-intel }
          - { architecture: arm64, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/download-artifact@v4
        with:
          name: ${{ matrix.builder }}-${{ matrix.architecture }}
          path: dist
      - run: tar -xzf dist/nyl-*-darwin-*.tar.gz -C dist --strip-components 1
      - run: brew install fish git-lfs
      - run: deno install --frozen
      - run: deno run -A scripts/tools.ts
      - name: Run the black-box tests on the binary
        run: deno test -A --no-check --parallel tests/cli
        env:
          NYL_BIN: dist/nyl
          NYL_REQUIRE_TOOLS: "1"

  image:
    # Every run builds the image and starts it. Only a tag publishes it, and only once every binary has passed.
    needs: [build, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          pattern: bun-*
          merge-multiple: true
          path: dist
      - name: Unpack the binaries that were tested
        run: |
          for architecture in amd64 arm64; do
            tar -xzf dist/nyl-*-linux-"$architecture".tar.gz -C dist --strip-components 1
            mv dist/nyl "dist/nyl-linux-$architecture"
          done
      - uses: docker/setup-buildx-action@v3
      - name: Render the example in the image
        run: |
          docker buildx build -f deploy/Dockerfile -t nyl --load .
          docker run --rm --read-only --network none -v "$PWD/examples/charts:/fleet:ro" -w /fleet --tmpfs /tmp \
            nyl nyl render apps/catalog/release.yaml
      - name: Publish
        if: github.ref_type == 'tag'
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          docker buildx build -f deploy/Dockerfile --platform linux/amd64,linux/arm64 --push \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            -t "ghcr.io/${GITHUB_REPOSITORY,,}:$GITHUB_REF_NAME" .
        env:
          TOKEN: ${{ github.token }}

  publish:
    if: github.ref_type == 'tag'
    needs: image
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
