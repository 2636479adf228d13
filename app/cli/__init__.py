"""The `crossglass` command. Results go to standard output, and all else to standard error."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from .arguments import parser


def main(argv: Sequence[str] | None = None) -> int:
    for stream in sys.stdout, sys.stderr:  # the same bytes whatever the system's code page is
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    args = parser().parse_args(argv)
    # NumPy's products here are tiny, and its idle threads would spin on the model's cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from crossglass.inference.errors import CrossglassError

    try:
        status = import_module(f".{args.command or 'window'}", __name__).run(args)
        if sys.stdout:
            sys.stdout.flush()
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (CrossglassError, OSError) as error:
        cause = (
            f"{error.filename}: {error.strerror}"
            if isinstance(error, OSError) and error.filename
            else error
        )
        print(f"crossglass: {' '.join(str(cause).split())}", file=sys.stderr)
        return 1
    return status or 0
