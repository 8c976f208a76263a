"""All that the manual names exists: links, identifiers, options and make's targets."""
import re
import unittest
from pathlib import Path

from docs.manual import PAGES, blocks, prose, read, without_roff
from support.service import main, run_command

# Options of other programs.
FOREIGN_OPTIONS = {"--cflags", "--libs", "--static", "--install", "--target", "--stack-first"}


def anchors(page):
    """As GitHub makes them from headings."""
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)}


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))


def words(pattern, text):
    return set(re.findall(pattern, text, re.MULTILINE))


def text_of(*patterns):
    return "".join(read(path) for pattern in patterns for path in Path().glob(pattern))


class References(unittest.TestCase):
    def assert_known(self, names_in, known):
        self.assertTrue(any(names_in(page) for page in PAGES))
        self.assertEqual([(str(page), name) for page in PAGES
                          for name in sorted(names_in(page) - known)], [])

    def test_links_lead_to_a_file_and_a_heading(self):
        for page in PAGES:
            for path, anchor in links(page):
                with self.subTest(page=str(page), link=path):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_every_page_and_example_has_a_link_to_it(self):
        linked = {page.parent / path for page in PAGES for path, _ in links(page)}
        files = {*Path("docs").glob("*.md"), *Path("docs/examples").glob("*.c")}
        self.assertEqual(files - linked, set())

    def test_identifiers_are_in_the_headers(self):
        identifier = r"\b(?:pf|PF)_\w+"
        self.assert_known(lambda page: words(identifier, read(page)),
                          words(identifier, text_of("include/prefab/*.h")))

    def test_options_are_in_the_help(self):
        option = r"(?<![\w#-])--[a-z]+(?:-[a-z]+)*(?![\w-])"
        text = run_command("--help").stdout
        for subcommand in words(r"^  ([a-z]+) ", text):
            text += run_command(subcommand, "--help").stdout
        self.assert_known(lambda page: words(option, without_roff(read(page))),
                          words(option, text) | FOREIGN_OPTIONS)

    def test_targets_are_in_the_makefiles(self):
        def targets(page):
            shell = "".join(block.text for block in blocks(page) if block.language == "sh")
            return (words(r"`make ([a-z-]+)[ `]", prose(page)) |
                    words(r"^make ([a-z-]+)(?: |$)", shell))

        phony = words(r"^\.PHONY:(.*)", text_of("Makefile", "*/*/*.mk"))
        self.assert_known(targets, set(" ".join(phony).split()))


if __name__ == "__main__":
    main()
