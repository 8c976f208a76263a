"""What Python's JSON writer makes, in each of its styles, is read back as the same values."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from support.service import main

TEXTS = ["\U0001F600", "a \u2028 b\u2029", " \x85 ", "\x7f\x9f\ufeff\uffff", "\\ud83d\\ude00",
         "</>", "\t\n\b\f\"", "k" * 3000, "# a: b", "<<", "null", "1"]
DATA = {"texts": {text: text for text in TEXTS}, "empty": [{}, [], ""],
        "numbers": [1e-7, 1e+22, -0.5, 2**64 - 1, 10**20, True, None]}
STYLES = [{}, {"separators": (",", ":")}, {"indent": "\t"}, {"separators": ("\r\n,", "\r\n:\t")}]


def read(data, encoding="utf-8", **style):
    files = {"t.types.yaml": {"Bag": {"fields": {"data": "any"}}},
             "p.prefab.yaml": {"components": {"Bag": {"data": data}}}}
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(json.dumps(content, **style).encode(encoding))
        output = subprocess.check_output(
            [os.environ["PREFAB_COMMAND"], "spawn", "p", "--json", "--store", folder])
    return json.loads(output)[0]["components"]["Bag"]["data"]


class Json(unittest.TestCase):
    def test_each_style_and_encoding_gives_the_same_values(self):
        for style in STYLES:
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be"):
                for escaped in (True, False):
                    with self.subTest(style=style, encoding=encoding, escaped=escaped):
                        self.assertEqual(read(DATA, encoding, ensure_ascii=escaped, **style), DATA)

    def test_numbers_that_are_not_finite_are_numbers(self):
        self.assertEqual(read([float("inf"), float("-inf"), float("nan"), "NaN"]),
                         ["inf", "-inf", "nan", "NaN"])


if __name__ == "__main__":
    main()
