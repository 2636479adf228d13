# The folder build, for every system. `python packaging/build.py` prepares its inputs and runs it.
import os
import re
import subprocess
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

STAGE = Path(SPECPATH).parent / "build" / "installer"
ICON = {"win32": str(STAGE / "icon.ico"), "darwin": str(STAGE / "icon.icns")}.get(sys.platform)
# Qt that PyInstaller's hooks bring along, and that nothing here uses.
UNUSED = re.compile(
    r"Qt6?(Network|Qml|Quick|Pdf|VirtualKeyboard|EglFS|EglFs|Sql|PrintSupport|WlShell)|opengl32sw|wl-shell"
    r"|plugins/(tls|network\w*|egldevice\w*|generic|xcbgl\w*|wayland-graphics\w*)/"
    r"|q(eglfs|linuxfb|vnc|vkkhrdisplay|minimal\w*|direct2d|gtk3|pdf|tiff|webp|gif|tga|wbmp|jpeg)\."
    r"|translations/(?!qtbase_zh_CN)|pyqtgraph/(examples|icons/peegee)"
    r"|libonnxruntime\.(so|\d.*dylib)|capi/onnxruntime\.dll"  # the Python module holds its own copy
)

analysis = Analysis(
    [str(Path(SPECPATH) / "entry.py")],
    datas=[
        *collect_data_files("crossglass.assets"),
        *collect_data_files("crossglass.models"),
        *collect_data_files("py3langid"),
        *collect_data_files("chardet"),
        *copy_metadata("crossglass"),
        (str(STAGE / "library"), "library"),
        (str(STAGE / "NOTICES.txt"), "."),
    ],
    hiddenimports=[
        *collect_submodules("crossglass.app.cli"),
        *collect_submodules("crossglass.inference.documents"),
        *collect_submodules("chardet"),
    ],
    excludes=["torch", "transformers", "huggingface_hub", "hf_xet", "tkinter", "setuptools", "PIL"]
    + ["readline", "yaml", "pygments", "rich", "click", "onnx.reference", "PySide6.QtNetwork"],
)
for table in analysis.binaries, analysis.datas:
    table[:] = [item for item in table if not any(UNUSED.search(Path(p).as_posix()) for p in item[:2])]
if sys.platform == "linux":
    # The system's own copies match its drivers and settings; the .deb depends on them.
    analysis.binaries[:] = [
        item
        for item in analysis.binaries
        if not (item[1].startswith(("/lib", "/usr/lib")) and re.search(r"lib(X|xcb\.|xkb|gtk|gdk|at|cairo|pango|font|freetype|harfbuzz|glib|gio|gobject|gmodule|gthread|epoxy|pixman|stdc\+\+|gcc_s|dbus|systemd)", item[0]))
    ]
    # Some builds of Python carry their debugging symbols. The wheels' libraries must stay as they are.
    for n, (name, path, kind) in enumerate(analysis.binaries):
        if re.search(r"^libpython|lib-dynload", name) and kind != "SYMLINK":
            bare = STAGE / "stripped" / Path(name).name
            bare.parent.mkdir(exist_ok=True)
            subprocess.run(["strip", "--strip-unneeded", "-o", bare, path], check=True)
            analysis.binaries[n] = name, str(bare), kind
if sys.platform == "win32":
    # onnxruntime crashes on a C++ runtime older than 14.40, which any folder on PATH may hold.
    qt = Path(find_spec("PySide6").origin).parent
    analysis.binaries[:] = [
        (name, str(qt / name) if re.match("msvcp140|vcruntime140", name, re.I) and (qt / name).exists() else path, kind)
        for name, path, kind in analysis.binaries
    ]

code = PYZ(analysis.pure)


def program(name, console):
    identity = os.environ.get("CROSSGLASS_SIGNING_IDENTITY") or None
    return EXE(code, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=ICON, codesign_identity=identity)


# Windows ties a console to the program file, so the window has a file of its own there.
programs = [program("crossglass", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("crossglass-window", console=False))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="crossglass")
if sys.platform == "darwin":
    BUNDLE(folder, name="Crossglass.app", icon=ICON, bundle_identifier="org.crossglass.Crossglass", version=version("crossglass"))
