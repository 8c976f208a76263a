"""prefab rename, uses and ids, on one store that names things in every way that a file can."""
import json
import pathlib
import re
import resource
import shutil
import signal
import subprocess
import tempfile
import unittest

from support import service

# «Each true mention» is marked. The same word without marks is something else.
STORE = {
    "game.types.yaml": """\
# The types: Gun, ammo and turret.
«Gun»:
  fields:
    «ammo»: u16   # of this Gun
    label: {type: string, default: turret}
    «spread»: {type: vec2, default: [1, 1]}
    cache: {type: prefab, transient: true}
Bag:
  fields:
    ammo: i32
    Gun: string
    guns: list< «Gun» >
    pair: array<«Gun», 2>
    by_prefab: {type: "map<prefab, «Gun»>", default: {«turret»: {«ammo»: 1}}}
    by_name: map<string, prefab>
    drops: {type: list<prefab>, default: [«turret», null]}
    aim: ref
    aims: map<ref, i32>
    part: component_ref
    free: any
    item: shared<«Gun»>
""",
    "turret.prefab.yaml": """\
name: Turret
parameters:
  load: {type: u16, bind: «Gun».«ammo»}
  spare: {type: «Gun», default: {«ammo»: 2}, bind: ["«Muzzle»:Bag.pair.0"]}
  drops: {type: list<prefab>, bind: "«Muzzle»:Bag.drops"}
  aim: {type: ref, bind: '«Muzzle»:Bag.aim'}
components:
  «Gun»: {«ammo»: 5, «spread»: {x: 2}, label: turret}
children:
  - name: «Muzzle»
    components:
      «Gun»:
      Bag: {aim: ../«Muzzle»/Muzzle, Gun: Muzzle}
    children:
      - name: Muzzle
""",
    "ship.prefab.yaml": """\
components:
  Bag:
    ammo: 1
    guns: [{«ammo»: 3, label: ammo}]
    guns.append: [{«ammo»: 4}]
    pair.1.«ammo»: 6
    pair.0.«spread».y: 3
    by_prefab.«turret»: {«ammo»: 7}
    by_name: [[turret, '«turret»']]
    drops: [&same «turret», "«turret»"]
    aim: Left/«Muzzle»
    aims: {Left/«Muzzle»/../«Muzzle»: 1, Muzzle: 2}
    part: Left/«Muzzle»:«Gun»
    free: {Gun: turret, ammo: {$ref: Left/«Muzzle»}}
    item: «rifle»
children:
  - name: Left
    id: left
    prefab: «turret»  # a turret
    arguments: {spare: {«ammo»: 8}, drops: [«turret»], aim: /Left/«Muzzle»}
    overrides:
      «Muzzle»:
        remove_components: [«Gun»]
        components: {Bag: {by_prefab.remove: [«turret»], part: [../../$left, «Gun»]}}
    children:
      - {name: turret, before: «Muzzle»}
  - {name: Muzzle, components: {Bag: {part: [../Left/«Muzzle», Bag]}}}
""",
    "ace.prefab.yaml": """\
prefab: ship
overrides:
  Muzzle: {prefab: «turret»}
  $left: {arguments: {drops: [«turret»]}}
  Left/«Muzzle»/Muzzle: {active: false}
""",
    "heavy.prefab.yml": """\
{"prefab": "«turret»", "remove_components": "«Gun»",
 "parameters": {"drops": {"default": ["«turret»"]}}}
""",
    "rifle.data.yaml": "type: «Gun»\nvalue: {«ammo»: 30, label: rifle}\n",
    "long.data.yaml": "type: «Gun»\nbase: «rifle»\nvalue: {«spread».x: 0}\n",
}
# The arguments; the word; and in the file that declares it, what else changes.
RENAMES = [
    (("prefab", "turret", "guns/cannon"), "turret", "turret.prefab.yaml",
     ("name: Turret\n", "name: Turret\naliases: [turret]\n")),
    (("prefab", "rifle", "carbine"), "rifle", "rifle.data.yaml",
     ("rifle}\n", "rifle}\naliases: [rifle]\n")),
    (("object", "turret:Muzzle", "Tip"), "Muzzle", "turret.prefab.yaml",
     ("name: Tip\n", "name: Tip\n    renamed_from: Muzzle\n")),
    (("type", "Gun", "Weapon"), "Gun", "game.types.yaml",
     ("\nBag:", "\n  renamed_from: Gun\nBag:")),
    (("field", "Gun.ammo", "rounds"), "ammo", "game.types.yaml",
     ("rounds: u16", "rounds: {type: u16, renamed_from: ammo}")),
    (("field", "Gun.spread", "cone"), "spread", "game.types.yaml",
     ("[1, 1]}", "[1, 1], renamed_from: spread}")),
]


def spelled(old=None, new=None):
    return {name: re.sub("«(.*?)»", lambda found: new if found[1] == old else found[1], text)
            for name, text in STORE.items()}


def renamed(arguments, word, declaring, change):
    files = spelled(word, arguments[2])
    assert change[0] in files[declaring]
    files[declaring] = files[declaring].replace(*change)
    if arguments[0] == "prefab":
        files[declaring.replace(word, arguments[2])] = files.pop(declaring)
    return files


class Refactoring(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = pathlib.Path(tempfile.mkdtemp(prefix="prefab-test-"))
        self.addCleanup(shutil.rmtree, self.folder)
        self.write(spelled())

    def write(self, files, store="prefabs", encoding="utf-8"):
        shutil.rmtree(self.folder / store, ignore_errors=True)
        for name, text in files.items():
            (self.folder / store / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / store / name).write_bytes(text.encode(encoding))

    def files(self, store="prefabs", encoding="utf-8"):
        return {str(path.relative_to(self.folder / store)): path.read_bytes().decode(encoding)
                for path in (self.folder / store).rglob("*") if path.is_file()}

    def attempt(self, *arguments, **options):
        return subprocess.run([service.COMMAND, *arguments], cwd=self.folder, capture_output=True,
                              check=False, **options)

    def prefab(self, *arguments):
        result = self.attempt(*arguments)
        self.assertEqual((result.returncode, result.stderr.decode()), (0, ""))
        return result.stdout.decode()

    def refused(self, words, *arguments, **options):
        before = self.files()
        result = self.attempt(*arguments, **options)
        self.assertEqual((result.returncode, result.stdout), (1, b""))
        self.assertIn(words, result.stderr.decode())
        self.assertEqual(self.files(), before)

    def test_a_rename_changes_every_mention_and_nothing_else(self):
        self.prefab("check", "--strict")
        for case in RENAMES:
            for end, encoding in (("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")):
                with self.subTest(case[0], encoding=encoding):
                    self.write({name: text.replace("\n", end) for name, text in spelled().items()},
                               encoding=encoding)
                    self.prefab("rename", *case[0])
                    self.assertEqual(self.files(encoding=encoding),
                                     {name: text.replace("\n", end)
                                      for name, text in renamed(*case).items()})
                    self.prefab("check", "--strict")

    def test_renaming_back_leaves_only_the_record_of_the_other_name(self):
        for (kind, old, new), word, declaring, change in RENAMES:
            with self.subTest(old):
                self.write(spelled())
                self.prefab("rename", kind, old, new)
                self.prefab("rename", kind, old.removesuffix(word) + new, word)
                files, expected = self.files(), spelled()
                record = r"(aliases: \[|renamed_from: )"
                self.assertEqual(re.findall(record + r"([\w/]+)", files.pop(declaring)),
                                 [(re.findall(record, change[1])[0], new)])
                del expected[declaring]
                self.assertEqual(files, expected)

    @unittest.skipUnless(shutil.which("patch"), "there is no patch")
    def test_a_dry_run_changes_nothing_and_its_diff_does_the_same(self):
        odd = {name: text.replace("\n", "\r\n").rstrip() for name, text in spelled().items()}
        for files in (spelled(), odd):
            for arguments in [("ids",), ("rename", "prefab", "turret", 'a "new" é'),
                              *[("rename", *case[0]) for case in RENAMES]]:
                with self.subTest(arguments):
                    self.write(files)
                    diff = self.prefab(*arguments, "--dry-run")
                    self.assertEqual(self.files(), files)
                    subprocess.run(["patch", "-p1", "--binary", "--silent", "--fuzz=0"], check=True,
                                   cwd=self.folder, input=diff.encode())
                    patched = self.files()
                    self.write(files)
                    self.prefab(*arguments)
                    self.assertEqual(self.files(), patched)

    def test_odd_names_are_quoted_and_escaped_and_found_again(self):
        before = self.prefab("spawn", "ace", "--json")
        for name in ("null", "a: b #c", "1", "it's", "é/$x\\y", "append", "~"):
            escaped = re.sub(r"([/:.$=\\])", r"\\\1", name)
            for kind, there, back in (("object", "turret:Muzzle", f"turret:{escaped}"),
                                      ("field", "Gun.ammo", f"Gun.{name}")):
                with self.subTest(name, kind=kind):
                    self.prefab("rename", kind, there, name)
                    self.prefab("rename", kind, back, re.split("[:.]", there)[1])
                    self.assertEqual(self.prefab("spawn", "ace", "--json"), before)
                    self.assertNotIn(name if name != "1" else "/1", self.files()["ace.prefab.yaml"])

    def test_collisions_and_unknown_names_are_refused(self):
        self.prefab("rename", "prefab", "heavy", "big")
        self.prefab("rename", "field", "Gun.label", "title")
        for words, *arguments in [
                ("there is a prefab 'ship'", "prefab", "turret", "ship"),
                ("there is a prefab 'rifle'", "prefab", "turret", "rifle"),
                ("'big' answers to 'heavy'", "prefab", "turret", "heavy"),
                ("differ only in case", "prefab", "turret", "SHIP"),
                ("only another name of 'big'", "prefab", "heavy", "x"),
                ("did you mean 'turret'", "prefab", "turet", "x"),
                ("'../out'", "prefab", "turret", "../out"),
                ("empty", "prefab", "turret", ""),
                ("there is a type 'Bag'", "type", "Gun", "Bag"),
                ("there is a type 'Sprite'", "type", "Gun", "Sprite"),
                ("built in", "type", "Sprite", "Picture"),
                ("built in", "field", "Sprite.color", "tint"),
                ("cannot have '<'", "type", "Gun", "list<i32>"),
                ("there is a field 'spread'", "field", "Gun.ammo", "spread"),
                ("'title' answers to 'label'", "field", "Gun.ammo", "label"),
                ("did you mean 'ammo'", "field", "Gun.amo", "x"),
                ("stays in its type", "field", "Gun.ammo", "Bag.rounds"),
                ("with its type", "field", "ammo", "x"),
                ("refused", "object", "ship:Muzzle", "Left"),
                ("refused", "object", "turret:Muzzle", "turret"),
                ("from 'turret'; rename it there", "object", "ship:Left/Muzzle", "x"),
                ("no child named 'Tip'", "object", "turret:Tip", "x"),
                ("its prefab and its path", "object", "Muzzle", "x")]:
            with self.subTest(arguments):
                self.refused(words, "rename", *arguments)

    def test_a_rename_that_would_wake_an_override_is_refused(self):
        self.write({"a.prefab.yaml": "children: [{name: Old}]",
                    "b.prefab.yaml": "{prefab: a, overrides: {New: {active: false}}}"})
        self.refused("in 'b', the place or activity of 'Old'", "rename", "object", "a:Old", "New")

    def test_a_prefab_is_compared_through_files_that_have_neither_name(self):
        for name in ("a", "z"):
            self.write({"base.prefab.yaml": "{aliases: [root], children: [{name: Old}]}",
                        "middle.prefab.yaml": "prefab: root",
                        f"{name}.prefab.yaml": "prefab: middle\noverrides: {New: {active: false}}"})
            self.refused(f"in '{name}', the place", "rename", "object", "base:Old", "New")
        self.attempt("pack", "-o", "all.pfpack").check_returncode()
        self.write({"base.prefab.yaml": self.files()["base.prefab.yaml"]})
        self.refused("in 'z', the place", "rename", "object", "base:Old", "New",
                     "--store", "all.pfpack", "--store", "prefabs")

    def test_a_prefab_that_has_only_the_new_name_is_compared(self):
        self.write({**spelled(), "x.prefab.yaml": "components: {Bag: {by_prefab.cannon: {}}}"})
        self.refused("in 'x', the Bag of", "rename", "prefab", "turret", "cannon")
        self.write({"x.prefab.yaml": self.files()["x.prefab.yaml"]}, "mod")
        self.write(spelled())
        self.attempt("pack", "--store", "prefabs", "--store", "mod", "-o", "mod.pfpack")
        self.refused("in 'x', the Bag of", "rename", "prefab", "turret", "cannon",
                     "--store", "prefabs", "--store", "mod.pfpack")

    def test_many_files_in_many_folders_change(self):
        def store(name):
            return {f"{i}/x.prefab.yaml": f"prefab: {name}\n" for i in range(70)}
        self.write({**store("a"), "a.prefab.yaml": "name: A\n"})
        self.prefab("rename", "prefab", "a", "new/b")
        self.assertEqual(self.files(),
                         {**store("new/b"), "new/b.prefab.yaml": "name: A\naliases: [a]\n"})

    def test_a_store_with_an_error_is_left_alone(self):
        for text, words in (("children: [", "bad.prefab.yaml:"), ("prefab: x", "unknown prefab")):
            self.write({**spelled(), "bad.prefab.yaml": text})
            self.refused(words, "rename", "type", "Gun", "Weapon")
            self.refused(words, "ids")

    def test_a_write_that_fails_changes_no_file(self):
        def limit():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (700, 700))
        self.refused("cannot write", "rename", "prefab", "turret", "x", preexec_fn=limit)

    def test_a_root_keeps_its_default_name_only_where_paths_have_it(self):
        self.write({"gun.prefab.yaml": "", "rock.prefab.yaml": "aliases: stone\n",
                    "hill.prefab.yaml": "children: [{prefab: stone}]\n",
                    "peak.prefab.yaml": "{prefab: hill, overrides: {stone: {active: false}}}\n"})
        before = self.prefab("spawn", "peak")
        self.prefab("rename", "prefab", "gun", "cannon")
        self.prefab("rename", "prefab", "rock", "boulder")
        self.assertEqual(self.prefab("spawn", "cannon").split()[0], "cannon")
        self.assertEqual(self.prefab("spawn", "peak"), before)
        self.prefab("check", "--strict")

    def test_an_object_is_renamed_where_it_gets_its_name(self):
        self.write({"a.prefab.yaml": "children: [{name: X}]\n",
                    "b.prefab.yaml": "children: [{prefab: a, overrides: {X: {name: Y}}}]\n",
                    "c.prefab.yaml": "{prefab: b, overrides: {a/Y: {active: false}}}\n"})
        self.prefab("rename", "object", "b:a/Y", "Z")
        self.prefab("rename", "object", "a:.", "Top")
        self.assertEqual(self.files()["b.prefab.yaml"],
                         'children: [{prefab: a, overrides: {X: {name: Z, renamed_from: "Y"}}}]\n')
        self.assertIn("{Top/Z:", self.files()["c.prefab.yaml"])
        self.prefab("rename", "object", "b:Top", "Mine")
        self.assertIn("{Mine/Z:", self.files()["c.prefab.yaml"])
        self.assertIn("name: Top", self.files()["a.prefab.yaml"])

    def test_an_anchor_that_means_two_things_is_split(self):
        self.write({**spelled(), "x.prefab.yaml": "children: [{prefab: &it turret, name: *it}]\n"})
        self.prefab("rename", "prefab", "turret", "cannon")
        self.assertIn("- turret (instance of cannon)", self.prefab("show", "x"))

    def test_every_folder_changes_and_packs_go_on_working(self):
        layers = ("--store", "prefabs", "--store", "mod")
        self.write({"turret.prefab.yaml": spelled()["turret.prefab.yaml"],
                    "mod.types.yaml": spelled()["game.types.yaml"],
                    "own.types.yaml": "Own: {fields: {gun: Gun}}",
                    "extra.prefab.yaml": "{prefab: turret, components: {Gun: {ammo: 1}}}"}, "mod")
        self.prefab("rename", "type", "Own", "Mine", *layers)
        for case in RENAMES[4], RENAMES[3], RENAMES[0]:
            self.prefab("rename", *case[0], *layers)
        self.assertEqual(self.files("mod")["extra.prefab.yaml"],
                         "{prefab: guns/cannon, components: {Weapon: {rounds: 1}}}")
        self.assertIn("guns/cannon.prefab.yaml", set(self.files()) & set(self.files("mod")))
        self.write(spelled())
        self.write({"extra.prefab.yaml": "{prefab: turret, components: {Gun: {ammo: 1}}}"}, "mod")
        self.prefab("pack", *layers, "-o", "mod.pfpack")
        packed = ("--store", "prefabs", "--store", "mod.pfpack")
        self.prefab("rename", "prefab", "turret", "cannon", *packed)
        self.assertIn("mod.pfpack: extra: base: turret\n", self.prefab("uses", "cannon", *packed))
        self.refused("cannot be edited", "rename", "prefab", "extra", "x", *packed)

    def test_an_object_renamed_in_a_mod_leaves_the_game_whole_without_it(self):
        self.write({"turret.prefab.yaml": spelled()["turret.prefab.yaml"]}, "mod")
        layers = ("--store", "prefabs", "--store", "mod")
        self.prefab("rename", "object", "turret:Muzzle", "Tip", *layers)
        self.assertIn("name: Tip", self.files("mod")["turret.prefab.yaml"])
        self.assertEqual(self.files(), spelled())
        self.prefab("check", "--strict", *layers)

    def test_a_moved_file_still_finds_its_schema(self):
        line = "# yaml-language-server: $schema={}prefab.schema.json\n"
        self.write({"a.prefab.yaml": line.format("../"), "b.prefab.yaml": line.format("/")})
        for old, new, path in (("a", "x/y/a", "../../../"), ("x/y/a", "z/a", "../../"),
                               ("b", "x/b", "/")):
            self.prefab("rename", "prefab", old, new)
            self.assertIn(line.format(path), self.files()[f"{new}.prefab.yaml"])

    def test_a_file_name_or_a_link_is_refused(self):
        self.refused("ending: 'gun'", "rename", "prefab", "turret", "gun.prefab.yaml")
        (self.folder / "common.yaml").write_text("name: Common\n")
        (self.folder / "prefabs/common.prefab.yaml").symlink_to("../common.yaml")
        self.refused("is a link", "rename", "prefab", "common", "usual")

    def test_uses_are_the_marked_places(self):
        for name in ("turret", "rifle", "Gun", "Gun.ammo", "Gun.spread"):
            word = name.split(".")[-1]
            marked = {(f"prefabs/{file}", number) for file, text in STORE.items()
                      for number, line in enumerate(text.splitlines(), 1)
                      if f"«{word}»" in line
                      and not (file == "game.types.yaml" and line.strip().startswith(f"«{word}»"))}
            uses = json.loads(self.prefab("uses", name, "--json"))
            self.assertEqual({(use["file"], use["line"]) for use in uses}, marked)
        self.assertEqual(self.prefab("uses", "ship"), "prefabs/ace.prefab.yaml:1:9: base: ship\n")
        self.assertEqual(self.prefab("uses", "ace", "--json"), "[]\n")
        self.refused("did you mean 'ship'", "uses", "shpi")

    def test_ids_clash_with_none_of_a_base_or_a_variant(self):
        self.write({
            "a.prefab.yaml": "children:\n  - &one {name: Left Wing}\n  - *one\n  - name: Tail\n"
                             "  - name: Gone\n  - {}\n",
            "b.prefab.yaml": "prefab: a\noverrides: {$gone: {active: false}}\n"
                             "children: [{name: Fin, id: tail}, {name: Left-Wing}]\n",
            "c.prefab.yaml": "children: [{prefab: a}, {name: Tail}]\n"})
        self.assertEqual(self.prefab("ids"), "3 files changed\n")
        ids = {name[0]: re.findall(r"id: (\w+)", text) for name, text in self.files().items()}
        self.assertEqual(ids, {"a": ["left_wing", "left_wing_2", "tail_2", "gone_2", "object"],
                               "b": ["tail", "left_wing_3"], "c": ["a", "tail"]})
        self.assertEqual(self.prefab("ids"), "0 files changed\n")


if __name__ == "__main__":
    service.main()
