"""What a release offered to programs is still there, unchanged.

interface.txt has a line for each function, type, member, enumerator, macro, subcommand, flag,
method and option. Lines are only ever added: `make interface` adds the new ones.
"""
import re
import sys
import unittest
from pathlib import Path

from support.service import main, run_command

RECORD = Path(__file__).with_name("interface.txt")
BLOCK = re.compile(r"(?:typedef )?(struct|enum) (\w*) ?\{((?:[^{}]|\{[^{}]*\})*)\} ?\w*;")


def members(kind, name, body):
    """With its position, since programs may rely on an order or a number."""
    items = body.split(",") if kind == "enum" else re.findall(r"(?:[^;{]|\{.*?\})+", body)
    items = [item.strip() for item in items if item.strip() and "private_" not in item]
    for position, item in enumerate(items):
        yield f"{kind} {name or items[0].split()[0]} {position}: {item}"


def declarations(header):
    text = re.sub(r"/\*.*?\*/|\\\n", " ", header, flags=re.S)
    for name, parameters in re.findall(r"^#define (PF_\w+)(\(.*?\)| )", text, re.M):
        yield f"macro {name}{parameters.strip()}"
    for entry in re.findall(r"X\((PF_.*?)\)", text):
        yield f"status {entry}"
    text = " ".join(re.sub(r"^#.*", "", text, flags=re.M).split())
    for block in BLOCK.findall(text):
        yield from members(*block)
    yield from re.findall(r"(?<=PF_API )[^;]+|typedef [^;]+", BLOCK.sub("", text))


def subcommands():
    for name in re.findall(r"^  ([a-z]+) ", run_command("--help").stdout, re.M):
        yield f"prefab {name}"
        for flags in re.findall(r"^  (-[\w-]+(?:, -[\w-]+)?)", run_command(name, "--help").stdout,
                                re.M):
            yield from (f"prefab {name} {flag}" for flag in flags.split(", "))


def methods():
    tables = "".join(path.read_text() for path in Path("src/service").rglob("*.c"))
    for name, usage, options in re.findall(r'\{PFI_METHOD\((\w+),\s*"(.*?)"(.*?)\}', tables, re.S):
        yield f"method {name}({re.sub('(, )?options$', '', usage)})"
        yield from (f"method {name} option {word}" for word in re.findall(r'"(\w+)"', options))


def interface():
    headers = [path.read_text() for path in Path("include/prefab").glob("*.h")]
    return {*(line for text in headers for line in declarations(text)), *subcommands(), *methods()}


def recorded():
    return set(RECORD.read_text().splitlines())


class Interface(unittest.TestCase):
    def test_nothing_is_gone_or_changed(self):
        self.assertEqual(sorted(recorded() - interface()), [])

    def test_everything_is_recorded(self):
        self.assertEqual(sorted(interface() - recorded()), [], "run `make interface`")

    def test_a_change_to_a_header_shows_and_an_addition_does_not(self):
        header = ("typedef struct pf_a { int b; union { int c; char d; } e; } pf_a;\n"
                  "typedef enum pf_f { PF_G, PF_H } pf_f;\n#define PF_I(j) j\n"
                  "typedef uint32_t pf_k;\nPF_API void pf_l(pf_a *a);\n")
        before = set(declarations(header))
        for old, new, breaks in [("int b", "long b", True), ("int b;", "int z; int b;", True),
                                 ("char d", "char z", True), ("PF_G,", "PF_Z, PF_G,", True),
                                 ("(j)", "(j, z)", True), ("32", "64", True),
                                 ("*a", "*a, int z", True), ("} e;", "} e; int z;", False),
                                 ("PF_H", "PF_H, PF_Z", False)]:
            with self.subTest(new):
                self.assertEqual(bool(before - set(declarations(header.replace(old, new)))), breaks)


if __name__ == "__main__":
    if sys.argv[1:] == ["--record"]:
        RECORD.write_text("".join(line + "\n" for line in sorted(recorded() | interface())))
    else:
        main()
