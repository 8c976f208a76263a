"""The manual's pages, split into prose and blocks of code."""
import re
from pathlib import Path
from typing import NamedTuple

PAGES = [Path("README.md"), *sorted(Path("docs").glob("*.md")), Path("docs/prefab.1")]
FENCE = re.compile(r"^( *)```(.*)\n((?:.*\n)*?)\1```$", re.MULTILINE)
MAN_EXAMPLE = re.compile(r"^\.nf\n((?:.*\n)*?)\.fi$", re.MULTILINE)


class Block(NamedTuple):
    language: str
    text: str
    line: int


def read(page):
    return page.read_text(encoding="utf-8")


def without_roff(text):
    return text.replace(r"\-", "-").replace(r"\(aq", "'").replace(r"\e", "\\")


def blocks(page):
    text = read(page)

    def line(position):
        return text.count("\n", 0, position) + 1

    if page.suffix == ".1":
        return [Block("sh", without_roff(found[1]), line(found.start(1)))
                for found in MAN_EXAMPLE.finditer(text)]
    if re.search(r"^[ >]*(```|~~~)", prose(page), re.MULTILINE):
        raise ValueError(f"{page} has a fence that is not closed, or not of three backticks")
    return [Block(found[2], found[3], line(found.start(3))) for found in FENCE.finditer(text)]


def prose(page):
    return FENCE.sub("", read(page))
