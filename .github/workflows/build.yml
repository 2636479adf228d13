name: Test and build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: bash .ci/run

  installer:
    needs: test
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    env:
      CROSSGLASS_SIGNING_IDENTITY: ${{ secrets.MACOS_SIGNING_IDENTITY }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb libegl1 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0
      - if: runner.os == 'Windows'
        run: choco install nsis --no-progress
      - if: runner.os != 'Linux'
        run: python run.py test
      - name: Load the signing credentials
        if: runner.os == 'macOS' && env.CROSSGLASS_SIGNING_IDENTITY != ''
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE_P12 }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM: ${{ secrets.APPLE_TEAM_ID }}
          APPLE_PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
        run: |
          base64 --decode <<< "$CERTIFICATE" > "$RUNNER_TEMP/certificate.p12"
          security create-keychain -p "$PASSWORD" build.keychain
          security default-keychain -s build.keychain
          security unlock-keychain -p "$PASSWORD" build.keychain
          security set-keychain-settings build.keychain
          security import "$RUNNER_TEMP/certificate.p12" -k build.keychain -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -s -k "$PASSWORD" build.keychain
          xcrun notarytool store-credentials crossglass --apple-id "$APPLE_ID" --team-id "$APPLE_TEAM" --password "$APPLE_PASSWORD"
          echo CROSSGLASS_NOTARY_PROFILE=crossglass >> "$GITHUB_ENV"

      - run: python packaging/build.py

      - name: Install and run, on Linux
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install -y ./dist/*.deb
          xvfb-run crossglass selftest
      - name: Install and run, on Windows
        if: runner.os == 'Windows'
        run: |
          Start-Process (Get-Item dist/*-setup.exe) -ArgumentList /S -Wait
          & "$env:LOCALAPPDATA\Programs\Crossglass\crossglass.exe" selftest
      - name: Install and run, on macOS
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/*.dmg -mountpoint /Volumes/Crossglass
          ditto /Volumes/Crossglass/Crossglass.app /Applications/Crossglass.app
          /Applications/Crossglass.app/Contents/MacOS/crossglass selftest

      - uses: actions/upload-artifact@v4
        with:
          name: crossglass-${{ runner.os }}
          path: dist/*
