"""Build this system's installer into dist/. It needs only Python, and on Windows NSIS.

python packaging/build.py
"""

import os
import platform
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
STAGE, DIST = ROOT / "build" / "installer", ROOT / "dist"
FROZEN = STAGE / "frozen"
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, cwd=STAGE)


def freeze() -> None:
    """In an environment of its own, so that nothing else on this machine can get into the build."""
    python = STAGE / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        venv.create(STAGE / "venv", with_pip=True)
    shutil.rmtree(ROOT / "build" / "lib", ignore_errors=True)  # setuptools would reuse stale files
    run(python, "-m", "pip", "install", "--quiet", f"{ROOT}[packaging]")
    run(python, HERE / "stage.py", STAGE)
    places = "--distpath", FROZEN, "--workpath", STAGE / "work"
    run(
        python,
        "-m",
        "PyInstaller",
        "--noconfirm",
        "--log-level",
        "WARN",
        *places,
        HERE / "crossglass.spec",
    )


def linux() -> None:
    machine, root = platform.machine(), STAGE / "deb"
    run(
        "tar",
        "-C",
        FROZEN,
        "-czf",
        DIST / f"crossglass-{VERSION}-linux-{machine}.tar.gz",
        "crossglass",
    )
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(FROZEN / "crossglass", root / "opt/crossglass", symlinks=True)
    for source, place in {
        HERE / "linux/crossglass.desktop": "usr/share/applications/crossglass.desktop",
        ROOT / "assets/icon.svg": "usr/share/icons/hicolor/scalable/apps/crossglass.svg",
        STAGE / "NOTICES.txt": "usr/share/doc/crossglass/copyright",
    }.items():
        (root / place).parent.mkdir(parents=True)
        shutil.copyfile(source, root / place)
    for folder in "usr/bin", "DEBIAN":
        (root / folder).mkdir()
    (root / "usr/bin/crossglass").symlink_to("/opt/crossglass/crossglass")
    architecture = {"x86_64": "amd64", "aarch64": "arm64"}[machine]
    size = sum(path.lstat().st_size for path in root.rglob("*")) >> 10
    facts = {
        "version": VERSION,
        "architecture": architecture,
        "size": size,
        "glibc": platform.libc_ver()[1],
    }
    (root / "DEBIAN/control").write_text((HERE / "linux/control").read_text().format(**facts))
    run(
        "dpkg-deb",
        "--root-owner-group",
        "-Zxz",
        "--build",
        root,
        DIST / f"crossglass_{VERSION}_{architecture}.deb",
    )


def windows() -> None:
    makensis = shutil.which("makensis") or r"C:\Program Files (x86)\NSIS\makensis.exe"
    out = DIST / f"crossglass-{VERSION}-setup.exe"
    run(
        makensis,
        "-V2",
        f"-DVERSION={VERSION}",
        f"-DSTAGE={STAGE}",
        f"-DOUT={out}",
        HERE / "windows/installer.nsi",
    )


def macos() -> None:
    """PyInstaller signs the app if CROSSGLASS_SIGNING_IDENTITY is set. It is notarised if
    CROSSGLASS_NOTARY_PROFILE names a profile from `xcrun notarytool store-credentials`."""
    folder, image = STAGE / "dmg", DIST / f"crossglass-{VERSION}-macos-{platform.machine()}.dmg"
    shutil.rmtree(folder, ignore_errors=True)
    run("ditto", FROZEN / "Crossglass.app", folder / "Crossglass.app")
    (folder / "Applications").symlink_to("/Applications")
    run(
        "hdiutil",
        "create",
        "-ov",
        "-volname",
        "Crossglass",
        "-format",
        "ULMO",
        "-srcfolder",
        folder,
        image,
    )
    if identity := os.environ.get("CROSSGLASS_SIGNING_IDENTITY"):
        run("codesign", "--sign", identity, "--timestamp", image)
        if profile := os.environ.get("CROSSGLASS_NOTARY_PROFILE"):
            run("xcrun", "notarytool", "submit", image, "--keychain-profile", profile, "--wait")
            run("xcrun", "stapler", "staple", image)


if __name__ == "__main__":
    for each in STAGE, DIST:
        each.mkdir(parents=True, exist_ok=True)
    freeze()
    {"linux": linux, "win32": windows, "darwin": macos}[sys.platform]()
    for made in sorted(DIST.iterdir()):
        print(f"{made}  {made.stat().st_size / 1e6:.0f} MB")
