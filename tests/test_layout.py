import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"][
        "packages"
    ]
    found = (
        path.parent.relative_to(ROOT)
        for top in ("app", "assets", "inference", "models")
        for path in (ROOT / top).rglob("__init__.py")
    )
    assert {".".join(["crossglass", *folder.parts]) for folder in found} == set(listed)
