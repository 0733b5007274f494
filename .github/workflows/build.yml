# Runs every check on each system. For a tag, or when started by hand, it then builds the offline copies.
# This workflow has not been run.
name: Check and build

on:
  workflow_dispatch:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check-and-build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, app: descent-lab, command: descent-lab.exe }
          - { os: macos-latest, app: Descent Lab.app, command: Contents/MacOS/descent-lab }
          # A Linux copy runs only on a system as new as the one that built it. This is Debian 12.
          - { os: ubuntu-24.04, container: "python:3.13-bookworm", app: descent-lab, command: descent-lab }
          # PySide6 for Arm needs glibc 2.39, which is newer than Debian 12's.
          - { os: ubuntu-24.04-arm, app: descent-lab, command: descent-lab }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    env:
      IS_RELEASE: ${{ github.ref_type == 'tag' || github.event_name == 'workflow_dispatch' }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        if: ${{ !matrix.container }}
        with:
          python-version: "3.13"
      # In the container the scripts run as root, and do this themselves.
      - name: Install Qt's libraries
        if: runner.os == 'Linux' && !matrix.container
        run: sudo python3 -B -c 'import qt_libraries; qt_libraries.provide()'
        working-directory: scripts
      - run: python scripts/check.py

      - name: Install NSIS
        if: env.IS_RELEASE == 'true' && runner.os == 'Windows'
        run: choco install nsis --no-progress -y
      - name: Build the offline copy and try it
        if: env.IS_RELEASE == 'true'
        run: |
          python scripts/build.py
          "dist/${{ matrix.app }}/${{ matrix.command }}" fit --sample two-houses
          # An artifact alone would lose links and the permission to run.
          tar -czf descent-lab.tar.gz -C dist "${{ matrix.app }}"
      - name: Install for all users, run, and uninstall
        if: env.IS_RELEASE == 'true' && runner.os == 'Windows'
        env:
          MSYS_NO_PATHCONV: "1" # or bash would take /S for a path
        run: |
          "$(ls dist/*-setup.exe)" /S /AllUsers
          "$PROGRAMFILES/Descent Lab/descent-lab.exe" fit --sample two-houses
          "$PROGRAMFILES/Descent Lab/Uninstall.exe" /S
          test ! -e "$PROGRAMFILES/Descent Lab/_descent-lab"
      - uses: actions/upload-artifact@v4
        if: env.IS_RELEASE == 'true'
        with:
          name: descent-lab-${{ runner.os }}-${{ runner.arch }}
          path: |
            descent-lab.tar.gz
            dist/*-setup.exe
