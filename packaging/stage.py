"""What goes into an installer besides the code: a compiled model, icons, and licence notices."""

import re
import shutil
import sys
import sysconfig
from importlib.metadata import distributions
from importlib.resources import files
from pathlib import Path

from crossglass.inference import Library
from crossglass.inference.checkpoints.catalog import STARTER
from crossglass.inference.checkpoints.seal import seal
from crossglass.inference.runtime.derived import ROWS

HERE = Path(__file__).resolve().parent
NOT_SHIPPED = (
    "pip|setuptools|altgraph|pillow|pefile|macholib|pywin32.ctypes|pyinstaller.hooks.*|h[uf].*"
)
PREFACE = """\
Crossglass is under the Apache License 2.0. Its bridge weights are under CC BY-SA 4.0, with the
credits in their model card below. The bundled t5-small is Google's, under the Apache License 2.0.

It uses Qt and PySide6, unchanged, under the GNU LGPL version 3. They are separate shared libraries
in the PySide6 folder, which you may replace. Their source is at https://download.qt.io/.
"""


def model(stage: Path) -> None:
    """Only the compiled form ships. The checkpoint is fetched if another precision is wanted."""
    Library(stage / "downloads").install(STARTER)
    shutil.rmtree(stage / "library", ignore_errors=True)
    for part in "models", "compiled":
        shutil.copytree(stage / "downloads" / part, stage / "library" / part)
    for rows in list(stage.glob(f"library/compiled/*/*/{ROWS}")):  # made again where it is needed
        rows.unlink()
        seal(rows.parent)


def icons(stage: Path) -> None:
    from PIL import Image
    from PySide6.QtGui import QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    image = QImage(1024, 1024, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(files("crossglass.assets") / "icon.svg")).render(painter)
    image.save(str(stage / "icon.png"))
    for suffix in "ico", "icns":
        Image.open(stage / "icon.png").save(stage / f"icon.{suffix}")


def notices(stage: Path) -> None:
    parts = [PREFACE, files("crossglass.models").joinpath("CARD.md").read_text("utf-8")]
    python = (
        Path(sysconfig.get_path("stdlib"), "LICENSE.txt"),
        *Path(sys.base_prefix).glob("LICENSE*"),
    )
    for path in *sorted((HERE / "licences").iterdir()), *filter(Path.exists, python):
        parts.append(path.read_text("utf-8"))
    for each in sorted(distributions(), key=lambda each: each.name.lower()):
        if not re.fullmatch(NOT_SHIPPED, each.name, re.I):
            terms = each.metadata.get("License-Expression") or each.metadata.get("License") or ""
            named = (
                f
                for f in each.files or ()
                if re.match("LICEN[CS]E|COPYING|NOTICE|ThirdParty", f.name)
            )
            texts = [Path(f.locate()).read_text("utf-8", "replace") for f in named]
            parts.append("\n\n".join([f"{each.name} {each.version}: {terms[:80]}", *texts]))
    (stage / "NOTICES.txt").write_text(f"\n\n{'=' * 78}\n\n".join(parts), "utf-8")


if __name__ == "__main__":
    for step in model, icons, notices:
        step(Path(sys.argv[1]))
