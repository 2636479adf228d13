"""Every phrase that the window can show, found in the source and the catalog.

Run it to bring assets/crossglass_zh_CN.ts up to date. Translate what is new, then run it again,
which also compiles the file.
"""

import ast
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from crossglass.app.state.language import CONTEXT
from crossglass.inference.checkpoints.catalog import catalog, packs
from crossglass.inference.text.checks import REASONS

ROOT = Path(__file__).parents[2]
CHINESE = ROOT / "assets" / "crossglass_zh_CN.ts"


def phrases():
    found = [
        *REASONS.values(),
        *(entry.trained_for for entry in catalog().values()),
        *(pack.name for pack in packs()),
        "Imported by you",
    ]
    for folder in "app/state", "app/panels", "app/window", "inference":
        for path in sorted((ROOT / folder).rglob("*.py")):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                name = getattr(getattr(node, "func", None), "id", "")
                wanted = name in ("tr", "_Absent", "_Passing") or (
                    name.endswith("Error") and name != "ValueError"
                )
                if wanted and node.args and isinstance(node.args[0], ast.Constant):
                    found.append(node.args[0].value)
    return list(dict.fromkeys(found))


def translations():
    messages = ElementTree.parse(CHINESE).iter("message")
    return {message.findtext("source"): message.findtext("translation") for message in messages}


def write(known):
    root = ElementTree.Element("TS", version="2.1", language="zh_CN")
    context = ElementTree.SubElement(root, "context")
    ElementTree.SubElement(context, "name").text = CONTEXT
    for phrase in phrases():
        message = ElementTree.SubElement(context, "message")
        ElementTree.SubElement(message, "source").text = phrase
        ElementTree.SubElement(message, "translation").text = known.get(phrase, "")
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(CHINESE, "utf-8", xml_declaration=True)
    subprocess.run([Path(sys.executable).with_name("pyside6-lrelease"), CHINESE], check=True)


if __name__ == "__main__":
    write(translations())
