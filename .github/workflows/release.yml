name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        # Zig links against an older glibc than the runner has.
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, flags: --zig --compatibility manylinux_2_28 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, flags: --zig --compatibility manylinux_2_28 }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      RUSTUP_TOOLCHAIN: stable
      PROGRAM: atwz${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install "maturin[zig]==1.*"
      - run: maturin build --release --target "$TARGET" ${{ matrix.flags }} --out ../../dist
        working-directory: .ci/dist
      - name: Take the program out of the wheel, so that the archive holds the same one
        run: python -m pip install --no-index --target shipped dist/*.whl
      - name: Run the main job, a sync and the demo on the program that ships
        run: |
          python -B tests/platforms/job.py "shipped/bin/$PROGRAM"
          "shipped/bin/$PROGRAM" demo
      - name: Run the tests, which need Linux
        if: runner.os == 'Linux'
        run: sudo apt-get install -y strace && cargo test --locked
      - run: tar -czf "dist/atwz-$GITHUB_REF_NAME-$TARGET.tar.gz" -C shipped/bin "$PROGRAM"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Tell the installer where its release is
        run: |
          release="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
          sed "s|ATWZ_RELEASE_URL:-}|ATWZ_RELEASE_URL:-$release}|" .ci/dist/install.sh > dist/install.sh
      - run: sha256sum -- *.tar.gz *.whl > SHA256SUMS
        working-directory: dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --notes-file CHANGELOG.md --verify-tag
        env:
          GH_TOKEN: ${{ github.token }}
