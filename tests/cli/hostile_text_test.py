"""Names with quotes, newlines, markup and controls stay text in all that the command writes."""
import html.parser
import json
import os
import pathlib
import re
import shutil
import subprocess
import tempfile
import unicodedata
import unittest

from support import service

# U+009B is a one-character form of the escape and bracket that start a terminal's commands.
BEYOND_ASCII = "\x85\x9b\u061c\u200e\u200f\u2028\u2029\u202a\u202e\u2066\u2069"
SHOWN = r"\x85\x9b\u061c\u200e\u200f\u2028\u2029\u202a\u202e\u2066\u2069"
PREFAB = f"<script>\"'&amp;{BEYOND_ASCII}é"
NAME = f"a\"b\nINJECTED\r\x1b[31m*/??/ # {{x: y}}\x7f{BEYOND_ASCII}é\\"
BENCH = ("bench", PREFAB, "--objects", "3", "--case", "batch")


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.headings = set(), []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        if self.lasttag == "h2" and data.strip():
            self.headings.append(data)


class HostileText(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(tempfile.mkdtemp(prefix="prefab-test-"))
        self.addCleanup(shutil.rmtree, self.folder)
        self.store = self.folder / "prefabs"
        self.store.mkdir()
        fields = {NAME: {"type": "string", "default": NAME}, "shot": "prefab", "mood": "Mood"}
        types = {NAME: {"fields": fields}, "Mood": {"enum": [NAME]}}
        prefab = {"name": NAME, "components": {NAME: {"shot": NAME}},
                  "children": [{"name": NAME}, {"name": NAME}]}
        (self.store / "game.types.yaml").write_text(json.dumps(types))
        (self.store / f"{PREFAB}.prefab.yaml").write_text(json.dumps(prefab))

    def inert(self, content):
        text = content.decode("utf-8")
        self.assertEqual([letter for letter in text if letter != "\n"
                          and unicodedata.category(letter) in ("Cc", "Cf", "Zl", "Zp")], [])
        self.assertNotIn("\nINJECTED", text)
        return text

    def run_command(self, *arguments, status=0):
        """Gives the output, or the errors after a failure. Both must be inert."""
        result = subprocess.run([service.COMMAND, *arguments], cwd=self.folder,
                                capture_output=True, check=False)
        output, errors = self.inert(result.stdout), self.inert(result.stderr)
        self.assertEqual(result.returncode, status, errors)
        return errors if status else output

    def test_json_reads_back_as_the_same_text(self):
        self.assertEqual(json.loads(self.run_command("list", "--json")),
                         [{"name": PREFAB, "objects": 3}])
        [tree] = json.loads(self.run_command("spawn", PREFAB, "--json"))
        self.assertEqual(tree["name"], NAME)
        self.assertEqual(tree["components"], {NAME: {NAME: NAME, "shot": NAME, "mood": NAME}})

    def test_yaml_reads_back_as_the_same_store(self):
        self.run_command("unpack", "-o", "again")
        files = list((self.folder / "again").iterdir())
        self.assertEqual(len(files), 2)
        for file in files:
            self.inert(file.read_bytes())
        self.assertEqual(self.run_command("spawn", PREFAB, "--json", "--store", "again"),
                         self.run_command("spawn", PREFAB, "--json"))

    def test_dot_has_each_name_in_one_string(self):
        string = r'"((?:[^"\\]|\\.)*)"'
        text = self.run_command("graph")
        [edge] = re.findall(f"^  {string} -> {string} \\[", text, re.MULTILINE)
        names = [re.sub(r"\\(.)|&#(\d+);", lambda found: found[1] or chr(int(found[2])), name)
                 for name in edge]
        self.assertEqual(names, [PREFAB, NAME.translate(str.maketrans("\n\r\x1b\x7f", "␊␍␛␡"))])
        self.assertEqual(len(text.splitlines()), 7)

    def test_the_benchmarks_reports_have_the_name_as_text(self):
        results = json.loads(self.run_command(*BENCH, "--json", "--html", "page.html"))
        self.assertEqual(results["results"][0]["workload"], PREFAB)
        page = Page(self.inert((self.folder / "page.html").read_bytes()))
        self.assertNotIn("script", page.tags)
        self.assertEqual(page.headings, [f"<script>\"'&amp;{SHOWN}é, 3 objects"])
        self.assertIn(f"{SHOWN}é, 3 objects\n", self.run_command(*BENCH))

    def test_a_header_is_ascii_that_compiles_and_has_the_names_bytes(self):
        text = self.run_command("header")
        self.assertTrue(text.isascii())
        strings = {literal.encode().decode("unicode_escape").encode("latin-1")
                   for literal in re.findall(r'"([^"\n]*)"', text)}
        self.assertIn(NAME.encode(), strings)
        subprocess.run(os.environ.get("CC", "cc") + " -std=c11 -Wall -Wno-unused-function -Werror "
                       "-Iinclude -fsyntax-only -x c -", shell=True, input=text.encode(),
                       check=True)

    def test_a_terminal_is_shown_escapes(self):
        name = rf"\x0aINJECTED\x0d\x1b[31m*/??/ # {{x: y}}\x7f{SHOWN}é"
        self.assertEqual(self.run_command("list"), f"<script>\"'&amp;{SHOWN}é\n")
        self.assertIn(name, self.run_command("show", PREFAB))
        self.assertIn(name, self.run_command("spawn", PREFAB))
        self.assertIn(name, self.run_command("check", "--strict", status=1))
        self.assertIn(name, self.run_command(NAME, status=2))

    def test_a_terminal_is_shown_bytes_that_are_not_utf8_as_escapes(self):
        errors = self.run_command("list", "--store", b"\x9b31m\xc0\x9b\xe2\x80", status=1)
        self.assertIn(r"\x9b31m\xc0\x9b\xe2\x80: error", errors)


if __name__ == "__main__":
    service.main()
