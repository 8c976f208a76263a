"""Follows each page of the manual from top to bottom, in a folder of its own.

That folder looks like a built checkout, and starts with the files of tests/docs/PAGE/.

  yaml     is the file that its first line names. A later command must name that file's folder,
           or the folder must pass `prefab check --strict`.
  c        with a main function is main.c, which a later command must name. The page's other C
           blocks are snippet-1.c and so on, for PAGE/scaffold.c to include, run and check.
  sh       must succeed.
  console  has commands after "$ ", each of which must print the lines that follow it.
  python   must succeed.
  text     is a diagram or a formula. Any other language fails.

The folder is also HOME, so a page's servers and clients find only each other.
`make lint` names clang-tidy in PREFAB_TIDY, and each scaffold then passes through that too.
"""
import json
import os
import re
import shlex
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from docs.manual import PAGES, blocks
from support.service import COMMAND, PATIENCE, environment, main

CHECKOUT = Path.cwd()
LINK = os.environ.get("PREFAB_LINK", "cc")
LIBRARY, *LIBS = shlex.split(
    os.environ.get("PREFAB_LIBS", "build/libprefab.a -lmsgpackc -luv -lyaml -lm -pthread"))
WARNINGS = "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-unused-parameter -Werror"
TIDY = os.environ.get("PREFAB_TIDY")

# The commands that are not run here, and why.
EXCUSED = {
    r"make\b": "it builds, tests or installs the checkout, as .ci/run does",
    r"cc game\.c ": "it needs an installed copy; .ci/consumers links one in each of these ways",
    r"build/prefab bench\b": "it takes long; tests/cli/commands/bench_test.c makes short runs",
    r"x86_64-w64-mingw32-gcc ": "it needs MinGW-w64; `make check-windows` links such a program",
    r"clang --target=wasm32": "it needs wasi-libc; `make check-wasm` links such programs",
    r"ssh ": "it needs another machine",
}
# .ci/consumers builds tests/install/CMakeLists.txt, which has the same calls as the cmake blocks.
NOT_RUN = {"text", "cmake"}

# msgpack-c's name and folder differ between systems.
MSGPACK = shlex.join(word for word in LIBS if word.startswith(("-L", "-lmsgpack")))
PRELUDE = f"""
cc() {{ command {LINK} -std=c11 {WARNINGS} "$@"; }}
prefab() {{ build/prefab "$@"; }}
"""
PACKAGE = f"""Name: prefab
Description: Stands for an installed copy
Version: 1
Cflags: -Iinclude
Libs: -Lbuild -lprefab {shlex.join(LIBS)}
"""


def as_glb(text):
    chunk = json.dumps(json.loads(text)).encode()
    chunk += b" " * (-len(chunk) % 4)
    return struct.pack("<4sIII4s", b"glTF", 2, 20 + len(chunk), len(chunk), b"JSON") + chunk


def stop(process):
    """Gives the exit status."""
    with process:
        process.terminate()
        try:
            return process.wait(PATIENCE)
        finally:
            process.kill()


class Reader:
    """Does what one page says."""

    def __init__(self, test, page):
        self.test, self.page = test, page
        self.folder = Path(tempfile.mkdtemp(prefix="prefab-"))
        test.addCleanup(shutil.rmtree, self.folder)
        self.variables = {**environment(), "PKG_CONFIG_PATH": "build", "HOME": str(self.folder)}
        self.snippets = []
        self.unused = set()

    def follow(self):
        content = blocks(self.page)
        self.furnish(with_prefabs=not any(block.text.startswith("# prefabs/") for block in content))
        for block in content:
            if block.language not in NOT_RUN:
                place = f"{self.page}:{block.line}"
                run = getattr(self, f"run_{block.language}", None)
                self.test.assertTrue(run, f"{place}: cannot run '{block.language}'")
                run(block, place)
        self.check_snippets()
        self.test.assertNotIn("main.c", self.unused, "no command builds the program")
        for folder in sorted(self.unused):
            self.succeed(f"prefab check --strict --store {folder}", self.page)

    def furnish(self, with_prefabs):
        files = CHECKOUT / "tests/docs" / self.page.stem
        if files.is_dir():
            shutil.copytree(files, self.folder, dirs_exist_ok=True)
        for model in self.folder.glob("*.glb.json"):
            model.with_suffix("").write_bytes(as_glb(model.read_text()))
        if with_prefabs:
            shutil.copytree(CHECKOUT / "prefabs", self.folder / "prefabs")
        self.write("build/prefab.pc", PACKAGE)
        (self.folder / "build/prefab").symlink_to(COMMAND)
        (self.folder / "build/libprefab.a").symlink_to(CHECKOUT / LIBRARY)
        (self.folder / "include").symlink_to(CHECKOUT / "include")

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def execute(self, *arguments):
        return subprocess.run(arguments, cwd=self.folder, env=self.variables, encoding="utf-8",
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, timeout=PATIENCE, check=False)

    def shell(self, script):
        self.unused -= set(script.split())
        return self.execute("sh", "-ec", PRELUDE + script.replace("-lmsgpackc", MSGPACK))

    def succeed(self, script, place):
        result = self.shell(script)
        self.test.assertEqual(result.returncode, 0, f"{place}:\n{script}\n{result.stdout}")
        return result.stdout

    def start(self, command, place):
        """Takes a command that runs until it is interrupted, and waits for its first line."""
        process = subprocess.Popen([COMMAND, *shlex.split(command, comments=True)[1:]], text=True,
                                   cwd=self.folder, env=self.variables, stdout=subprocess.PIPE)
        self.test.addCleanup(lambda: self.test.assertIn(stop(process), (0, -signal.SIGTERM), place))
        line = process.stdout.readline()
        self.test.assertTrue(line, f"{place}: {command}")

    def run_sh(self, block, place):
        script = ""
        for line in block.text.replace("\\\n", "").splitlines():
            if any(re.match(pattern, line) for pattern in EXCUSED):
                continue
            if re.match(r"\S*prefab (serve|inspect|call subscribe)\b", line):
                self.succeed(script, place)
                script = ""
                self.start(line.replace(" &", ""), place)
            else:
                # `sh -e` alone would pass over a failure before "&&".
                script += f"{{ {line}\n}} || exit\n"
        self.succeed(script, place)

    def run_console(self, block, place):
        before, *examples = re.split(r"^\$ ", block.text, flags=re.MULTILINE)
        self.test.assertEqual(before, "", place)
        for example in examples:
            command, _, expected = example.partition("\n")
            printed = self.shell(command).stdout
            self.test.assertEqual(printed, expected, f"{place}: {command}")

    def run_yaml(self, block, place):
        name = re.match(r"# ((\w+(?:/prefabs)?)/\S+\.yaml)\n", block.text)
        self.test.assertTrue(name, f"{place}: the first line must be '# FOLDER/FILE.yaml'")
        self.write(name[1], block.text)
        self.unused.add(name[2])

    def run_python(self, block, place):
        result = self.execute(sys.executable, "-B", "-c", block.text)
        self.test.assertEqual(result.returncode, 0, f"{place}:\n{result.stdout}")

    def run_c(self, block, place):
        text = f'#line {block.line} "{self.page}"\n{block.text}'
        if "int main(" in text:
            self.write("main.c", text)
            self.unused.add("main.c")
        else:
            self.snippets.append(f"snippet-{len(self.snippets) + 1}.c")
            self.write(self.snippets[-1], text)

    def check_snippets(self):
        scaffold = self.folder / "scaffold.c"
        source = scaffold.read_text() if scaffold.exists() else ""
        self.test.assertEqual(
            set(re.findall(r'#include "(snippet-\d+\.c)"', source)), set(self.snippets),
            f"tests/docs/{self.page.stem}/scaffold.c must include each C block of {self.page}")
        if source:
            folders = shlex.join(f"-I{CHECKOUT / name}" for name in ("tests", "docs"))
            flags = f"-D_POSIX_C_SOURCE=200809L {folders}"
            if TIDY:
                self.succeed(f"{TIDY} scaffold.c -- -std=c11 -Iinclude {flags}", self.page)
            printed = self.succeed(f"cc {flags} scaffold.c "
                                   "$(pkg-config --cflags --libs prefab) && ./a.out", self.page)
            expected = re.search(r"^/\* Output:\n((?: \* .*\n)*)", source, re.MULTILINE)
            self.test.assertEqual(printed, expected[1].replace(" * ", "") if expected else "")


class Snippets(unittest.TestCase):
    maxDiff = None


# That page needs the installed package, so tests/python/test_manual.py runs it.
for each in set(PAGES) - {Path("docs/python.md")}:
    setattr(Snippets, "test_" + re.sub(r"\W", "_", each.name) + "_runs_as_written",
            lambda test, page=each: Reader(test, page).follow())

if __name__ == "__main__":
    main()
