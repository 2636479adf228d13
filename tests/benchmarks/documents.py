"""`crossglass translate -i -o` with t5-small, greedy: time and peak memory by size and by format."""

import html
import tempfile
from pathlib import Path

import common
import docx


def write(path, lines):
    halves = [line.partition(" ")[::2] for line in lines]
    if path.suffix == ".docx":
        made = docx.Document()
        for first, rest in halves:
            paragraph = made.add_paragraph()
            paragraph.add_run(first).bold = True
            paragraph.add_run(f" {rest}")
        made.save(path)
        return
    forms = {
        ".txt": "{1} {2}",
        ".md": "**{1}** {2}",
        ".html": "<p><b>{1}</b> {2}</p>",
        ".srt": "{0}\n00:{3:02}:{4:02},000 --> 00:{3:02}:{4:02},900\n{1}\n{2}",
    }
    quote = html.escape if path.suffix == ".html" else str
    blocks = (
        forms[path.suffix].format(n + 1, *map(quote, own), *divmod(n, 60))
        for n, own in enumerate(halves)
    )
    path.write_text("\n\n".join(blocks), "utf-8")


def main():
    args = common.arguments(__doc__, 5000).parse_args()
    common.translator("t5-small").load("t5-small")
    lines = list(
        dict.fromkeys(
            line
            for pair in ("en-de", "en-fr", "en-ro")
            for line in common.test_set(args.data, pair)[0]
        )
    )
    common.heading("Format", "Sentences", "Seconds", "ms for 100 characters", "Peak MB")
    with tempfile.TemporaryDirectory() as folder:
        for suffix, count in [
            (".txt", args.count),
            *((suffix, args.count // 10) for suffix in (".txt", ".md", ".html", ".srt", ".docx")),
        ]:
            chosen = lines[:: len(lines) // count][:count]
            write(path := Path(folder, f"in{suffix}"), chosen)
            options = "--from", "en", "--to", "de", "--model", "t5-small", "--beam", "1"
            seconds, peak, _ = common.process(
                *common.CROSSGLASS, "translate", "-i", path, "-o", path.with_stem("out"), *options
            )
            common.row(suffix, count, seconds, seconds / sum(map(len, chosen)) * 1e5, round(peak))


if __name__ == "__main__":
    main()
