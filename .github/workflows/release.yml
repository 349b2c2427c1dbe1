# Builds the wheels and the binaries. For a tag, it attaches them to a draft release.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      # Before the wheel, whose container leaves a target folder that belongs to root.
      - name: Build the binary
        run: |
          cargo build --release --locked --target-dir binary
          mkdir dist
          tar -czf "dist/vulngate-${{ matrix.target }}.tar.gz" LICENSE-* -C binary/release "vulngate${{ matrix.suffix }}"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: 1.95.0
          manylinux: "2_28"
          args: --release --locked --out dist
      - name: Try the wheel
        run: |
          pip install dist/*.whl
          vulngate scan firmware-sim/sample.c
          python -c "import vulngate; print(vulngate.Model.builtin().score(['int f(void) {}']))"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
