"""Markdown, with tables, footnotes and front matter. Code and addresses are never touched."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from . import html
from .document import Paragraph, Piece, has_words
from .markup import Escape, Marked, Stretch, Tag
from .styles import Style

Rule = Callable[[StateInline, bool], bool]
_LEAD = re.compile(r"\[[ xX]\]\s+|\[![A-Z]+\]\s*")  # a task's box, an alert's kind


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("text_join")
    parser.use(front_matter_plugin).use(footnote_plugin, inline=False, move_to_end=False)
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False)
    rules = parser.inline.ruler
    for name, rule in zip(rules.get_active_rules(), rules.getRules(""), strict=True):
        rules.at(name, partial(_keeping_source, rule))
    return parser


def _keeping_source(rule: Rule, state: StateInline, silent: bool) -> bool:
    """markdown-it forgets how a link or code span was written, so note it as each is read."""
    start, known = state.pos, len(state.tokens)
    if not rule(state, silent):
        return False
    if len(state.tokens) > known:
        last, raw = state.tokens[-1], state.src[start : state.pos]
        last.meta["raw"] = raw
        if last.type == "link_close" and raw.startswith("["):
            end = state.md.helpers.parseLinkLabel(state, start, True)
            tail = state.src[end : state.pos]
            # [name] alone finds its address by the name, which is about to change.
            last.meta["tail"] = f"][{state.src[start + 1 : end]}]" if tail in ("]", "][]") else tail
    return True


def _pieces(tokens: list[Token], line_break: str, style: Style = ()) -> Iterator[Piece]:
    n = 0
    while n < len(tokens):
        token = tokens[n]
        if token.nesting == 1 or _opens(token):
            end = _closer(tokens, n)
            if end is None:
                yield Piece("", style, token.content or token.markup)
            elif token.markup == "autolink":
                yield Piece("", style, tokens[end].meta["raw"])
            elif (name := _opens(token)) and name not in html.INLINE:
                yield Piece("", style, "".join(map(_raw, tokens[n : end + 1])))
            else:
                opening = "[" if token.type == "link_open" else _raw(token)
                tag = Tag(opening, tokens[end].meta.get("tail") or _raw(tokens[end]), id(token))
                inside = list(_pieces(tokens[n + 1 : end], line_break, (*style, tag)))
                yield from inside or [Piece("", style, tag.opening + tag.closing)]
            n = end or n
        elif token.type in ("text", "text_special", "softbreak"):
            yield Piece(" " if token.type == "softbreak" else token.content, style)
        elif token.type == "hardbreak":
            ending = "\\" if token.meta["raw"].startswith("\\") else "  "
            yield Piece("", style, ending + line_break, parts=True)
        else:
            yield Piece("", style, _raw(token), parts=token.content.lower().startswith("<br"))
        n += 1


def _raw(token: Token) -> str:
    return token.markup if token.nesting else token.meta.get("raw") or token.content


def _opens(token: Token) -> str:
    """The name of the HTML element that the token opens, if it does."""
    found = token.type == "html_inline" and re.match(r"<(\w+)[^<>]*(?<!/)>", token.content)
    return found[1].lower() if found and found[1].lower() not in html.VOID else ""


def _closer(tokens: list[Token], n: int) -> int | None:
    name, depth = _opens(tokens[n]), 0
    for at in range(n, len(tokens)):
        depth += tokens[at].nesting
        if depth < 0:
            break
        if depth == 0 and (not name or tokens[at].content.lower() == f"</{name}>"):
            return at
    return None


def _escaper(tokens: list[Token], in_table: bool) -> Escape:
    """Escape what the author escaped, and any markup that the model made up."""
    bare = set("".join(token.content for token in tokens if token.type == "text"))
    quoted = {token.content for token in tokens if token.type == "text_special"}
    special = (
        (set("*_`[]<\\") - bare) | (quoted & set("\\`*_{}[]()<>#+-!|~$")) | set("|" * in_table)
    )
    return lambda text: "".join(f"\\{c}" if c in special else c for c in text)


def _stretches(source: str) -> Iterator[Stretch]:
    starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", source)), len(source)]
    at, in_table = 0, False
    for token in _parser().parse(source):
        in_table = token.type == "table_open" or (in_table and token.type != "table_close")
        if token.map and token.type == "html_block":
            start, end = (starts[line] for line in token.map)
            yield from html.stretches(source[start:end], start)
        if not (token.type == "inline" and token.map and token.children):
            continue
        at, limit, spans = max(at, starts[token.map[0]]), starts[token.map[1]], []
        for line in token.content.split("\n"):
            line = line.strip().replace("|", "\\|") if in_table else line.strip()
            at = source.index(line, at, limit) + len(line)
            spans.append((at - len(line), at))
        between = source[spans[0][1] : spans[1][0]].lstrip(" \t") if spans[1:] else ""
        paragraph: Paragraph = list(_pieces(token.children, between))
        if in_table:
            paragraph = [
                p._replace(thing=p.thing and p.thing.replace("|", "\\|")) for p in paragraph
            ]
        if paragraph and (lead := _LEAD.match(paragraph[0].text)):
            alone = len(lead[0]) == spans[0][1] - spans[0][0]
            rest = paragraph[0]._replace(text=paragraph[0].text[lead.end() :])
            paragraph[: 1 + alone] = [Piece("", (), lead[0] + between * alone, parts=True), rest]
        if has_words(paragraph):
            yield Stretch(spans[0][0], at, paragraph, _escaper(token.children, in_table))


class Reader(Marked):
    def __init__(self, source: str, path: Path) -> None:
        super().__init__(source, _stretches(source), path)
