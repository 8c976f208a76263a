"""`prefab init` and `prefab schema`. tests/editor tries the schema in an editor."""
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support.service import COMMAND, main, run_command

LIBS = os.environ.get("PREFAB_LIBS", "build/libprefab.a -lmsgpackc -luv -lyaml -lm -pthread")


class Project(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="prefab-test-"))
        self.addCleanup(shutil.rmtree, self.folder)
        self.game = self.folder / "my games/caves"
        self.schema = self.game / "prefab.schema.json"

    def contents(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}

    def init(self):
        result = run_command("init", self.game)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def write_schema(self, *options):
        return run_command("schema", "--store", self.game / "prefabs", "-o", self.schema, *options)

    def test_it_builds_and_spawns_and_make_renews_the_schema(self):
        self.init()
        library, others = LIBS.split(" ", 1)
        (self.folder / "prefab.pc").write_text(
            "Name: prefab\nDescription: Stands for an installed copy\nVersion: 1\n"
            f"Cflags: -I{Path('include').resolve()}\nLibs: {Path(library).resolve()} {others}\n")
        (self.game / "prefabs/troll.prefab.yaml").write_text("prefab: goblin\n")
        result = subprocess.run(
            ["make", "-s", "run", f"PREFAB={COMMAND}", f"CC={os.environ.get('PREFAB_LINK', 'cc')}",
             "CFLAGS=-std=c11 -Wall -Wextra -Wpedantic -Wconversion -Werror"],
            cwd=self.game, capture_output=True, encoding="utf-8", check=False,
            env={**os.environ, "PKG_CONFIG_PATH": str(self.folder), "MAKEFLAGS": ""})
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(sorted(result.stdout.splitlines()), [
            "4 prefabs: 0 errors, 0 warnings",
            "health 30, damage 3", "health 5, damage 3", "health 80, damage 3"])
        self.assertIn('"troll"', self.schema.read_text())

    def test_one_file_in_the_way_stops_them_all(self):
        self.init()
        names = [path for path, content in self.contents().items() if content]
        self.assertEqual(len(names), 9)
        for path in [*names, self.game / "prefabs/goblin.prefab.yml"]:
            with self.subTest(path.name):
                shutil.rmtree(self.game)
                path.parent.mkdir(parents=True)
                path.write_text("name: mine\n")
                before = self.contents()
                result = run_command("init", self.game)
                self.assertEqual(result.returncode, 1)
                self.assertIn(path.name, result.stderr)
                self.assertEqual(self.contents(), before)

    def test_only_an_unedited_schema_is_written_over_unasked(self):
        self.init()
        text = self.schema.read_text()
        self.assertEqual(run_command("schema", "--store", self.game / "prefabs").stdout, text)
        self.schema.write_text(json.dumps(json.loads(text), indent=4))
        self.assertEqual(self.write_schema().returncode, 0)
        self.assertEqual(self.schema.read_text(), text)
        edited = text.replace("Its hit points", "My words")
        self.schema.write_text(edited)
        self.assertIn("--replace", self.write_schema().stderr)
        self.assertEqual(self.schema.read_text(), edited)
        self.assertEqual(self.write_schema("--replace").returncode, 0)
        self.assertEqual(Path(f"{self.schema}.~1~").read_text(), edited)

    def test_a_prefab_that_does_not_compile_is_named_all_the_same(self):
        self.init()
        (self.game / "prefabs/draft.prefab.yaml").write_text("prefab: nothing\n")
        self.assertEqual(self.write_schema().returncode, 0)
        self.assertIn('"draft"', self.schema.read_text())

    def test_every_reference_has_its_definition(self):
        for store in ("prefabs", "tests/editor/store", "tests/codegen/programs/awkward",
                      "tests/fixtures/version1.pfpack"):
            text = run_command("schema", "--store", store).stdout
            self.assertEqual(set(re.findall(r'"\$ref": "#/definitions/(.*)"', text)) -
                             set(json.loads(text)["definitions"]), set())

    def test_structs_of_structs_do_not_multiply_without_end(self):
        (self.folder / "deep.types.yaml").write_text("S0: {fields: {a: i32}}\n" + "".join(
            f"S{n}: {{fields: {{a: list<S{n - 1}>, b: list<S{n - 1}>, c: list<S{n - 1}>}}}}\n"
            for n in range(1, 15)))
        result = run_command("schema", "--store", self.folder)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertLess(len(result.stdout), 2_000_000)


if __name__ == "__main__":
    main()
