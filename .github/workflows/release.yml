# Builds a wheel and an archive for each platform, and keeps them with the run. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"
  MACOSX_DEPLOYMENT_TARGET: "11.0"

jobs:
  build:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          # The command needs the glibc that it was built with, and maturin audits only the extension.
          # So a manylinux tag is true only of a wheel built in that tag's own container.
          - platform: linux-x86_64
            runner: ubuntu-24.04
            container: quay.io/pypa/manylinux_2_28_x86_64
            maturin: --compatibility manylinux_2_28
          - platform: linux-aarch64
            runner: ubuntu-24.04-arm
            container: quay.io/pypa/manylinux_2_28_aarch64
            maturin: --compatibility manylinux_2_28
          - platform: macos-aarch64
            runner: macos-15
          - platform: macos-x86_64
            runner: macos-15-intel
          - platform: windows-x86_64
            runner: windows-2025

    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Prepare the container
        if: matrix.container
        run: |
          curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          printf '%s\n' "$HOME/.cargo/bin" /opt/python/cp312-cp312/bin >>"$GITHUB_PATH"
          git config --global --add safe.directory "$GITHUB_WORKSPACE"

      - uses: actions/setup-python@v6
        if: ${{ !matrix.container }}
        with:
          python-version: "3.12"

      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update

      - name: Build the wheel
        env:
          MATURIN_PEP517_ARGS: ${{ matrix.maturin }}
        run: python -m pip wheel --no-deps --wheel-dir target/dist .

      - name: Build the archive
        run: cargo xtask dist

      - name: Install the wheel, and import it outside the checkout
        run: |
          python -m pip install --no-index target/dist/*.whl
          cd "$RUNNER_TEMP"
          python -c 'import gate_checks'

      - name: Run a check with the wheel's command
        uses: ./
        with:
          install: "false"
          check: fec
          arguments: examples/fec/sound/123456782FEC20251231.txt

      - uses: actions/upload-artifact@v4
        with:
          name: gate-${{ matrix.platform }}
          path: target/dist/*
          if-no-files-found: error
