# Builds the offline copy for each system. This workflow has not been run.
name: Offline copy

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, app: descent-lab, command: descent-lab.exe }
          - { os: macos-latest, app: Descent Lab.app, command: Contents/MacOS/descent-lab }
          # A build runs only on a system as new as its own, so this is the oldest runner that is kept up.
          - { os: ubuntu-24.04, app: descent-lab, command: descent-lab }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install Qt's libraries
        if: runner.os == 'Linux'
        run: sudo python3 -B -c 'import qt_libraries; qt_libraries.provide()'
        working-directory: scripts
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --no-progress -y
      - run: python scripts/build.py
      - name: Try the command line
        run: '"dist/${{ matrix.app }}/${{ matrix.command }}" fit --sample two-houses'
      # An artifact alone would lose links and the permission to run.
      - run: tar -czf descent-lab.tar.gz -C dist "${{ matrix.app }}"
      - uses: actions/upload-artifact@v4
        with:
          name: descent-lab-${{ runner.os }}
          path: |
            descent-lab.tar.gz
            dist/*-setup.exe
