"""Where the frozen program starts."""

import os
import sys

for name in "stdin", "stdout", "stderr":
    if getattr(sys, name) is None:  # a windowed program on Windows has none
        setattr(sys, name, open(os.devnull, "r" if name == "stdin" else "w"))  # noqa: PTH123, SIM115

from crossglass.app.cli import main  # noqa: E402

sys.exit(main())
