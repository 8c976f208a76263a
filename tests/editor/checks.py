"""What the YAML language server makes of `prefab schema`. tests/editor/run starts this."""
import json
import re
import shutil
import signal
import tempfile
import unittest
from pathlib import Path

from editor.session import Session
from support.service import main, run_command

STORE = Path("tests/editor/store")
PREFAB, DATA, TYPES = "new.prefab.yaml", "new.data.yaml", "new.types.yaml"
KIT = "components:\n  Kit:\n    "

# The fault is on the last line of each, and `check --strict` finds it too.
TYPOS = [(PREFAB, KIT + line) for line in (
    "helth: 1", "health: 10", "hp: 0", "health: 1.5", "small: 256", "small: -1", "flag: maybe",
    "mass: heavy", "mass:", "tint: [1, 1]", "tint: [1, 1, 2]", "tint: {w: 1}", "tint.w: 1",
    "tint.x: 2", "mood: clam", "shot: gobiln", "shot: chest", "item: chest", "item: goblin",
    "bag: [items/swrod]", "bag.append: [chest]", "part: Arm", "span: {lo: 1}", "span.lo: 1",
    "spans.0.lo: 1", "spans.apend: []", "pair: [1]", "resist: {ice: 2}", "resist.ice: 2",
    "moods: {clam: 1}", "label: [a]")] + [
    (PREFAB, "compnents:"),
    (PREFAB, "components:\n  Transfrom:"),
    (PREFAB, "components:\n  Mood:"),
    (PREFAB, "prefab: gobiln"),
    (PREFAB, "prefab: items/sword"),
    (PREFAB, "overrides: {}"),
    (PREFAB, "id: a b"),
    (PREFAB, "type: Item"),
    (PREFAB, "children:\n  - aliases: a"),
    (PREFAB, "prefab: goblin\nremove_components: [Kti]"),
    (PREFAB, "prefab: goblin\noverrides:\n  Arm: {remve: true}"),
    (PREFAB, "prefab: orc\narguments:\n  levle: 1"),
    (PREFAB, "children:\n  - prefab: chief\n    arguments:\n      temper: clam"),
    (PREFAB, "parameters:\n  a:\n    bnid: Kit.mood"),
    (PREFAB, "components: {Kit: }\nparameters:\n  a: {type: Mood, bind: Kit.mood, default: x}"),
    (DATA, "type: Itme"),
    (DATA, "type: Item\nvalue: {damge: 1}"),
    (DATA, "type: Item\nbase: chest"),
    (DATA, "type: Item\nname: a"),
    (TYPES, "New:\n  feilds: {}"),
    (TYPES, "New:\n  fields:\n    a: {type: i32, mni: 1}"),
    (TYPES, "New:\n  fields:\n    a: {default: 1}"),
    (TYPES, "New:\n  fields:\n    a: {type: Mood, default: clam}"),
    (TYPES, "New:\n  enum: [{name: a, vaule: 1}]"),
]

# What must be offered, and what must not.
OFFERS = [
    (PREFAB, "|", {"components", "children", "parameters"}, {"value", "remove"}),
    (PREFAB, "components:\n  |", {"Transform", "Kit"}, {"Outfit", "Mood"}),
    (PREFAB, KIT + "|", {"health", "mood"}, {"hp", "cache", "voice", "position"}),
    (PREFAB, KIT + "span:\n      |", {"low", "high"}, {"top"}),
    (PREFAB, KIT + "mood: |", {"calm", "angry"}, {"cross", "ground"}),
    (PREFAB, KIT + "moods:\n      |", {"calm", "angry"}, {"cross"}),
    (PREFAB, KIT + "shot: |", {"goblin", "chief"}, {"orc", "chest"}),
    (PREFAB, KIT + "item: |", {"items/sword", "items/axe"}, {"chest", "goblin", "blade"}),
    (PREFAB, KIT + "bag:\n      - |", {"items/sword"}, {"chest"}),
    (PREFAB, "children:\n  - prefab: |", {"goblin"}, {"chest"}),
    (PREFAB, "prefab: chief\narguments:\n  |", {"level", "temper"}, set()),
    (PREFAB, "prefab: goblin\narguments:\n  temper: |", {"calm"}, set()),
    (PREFAB, "prefab: goblin\noverrides:\n  Arm:\n    |", {"remove", "components"}, {"id"}),
    (DATA, "type: |", {"Item", "Loot"}, {"Mood"}),
    (DATA, "type: Item\nvalue:\n  |", {"damage", "upgrade"}, {"health"}),
    (DATA, "type: Item\nbase: |", {"items/sword"}, {"chest"}),
    (TYPES, "New:\n  |", {"fields", "enum", "description"}, {"components"}),
    (TYPES, "New:\n  fields:\n    a: |", {"i32", "Mood", "shared<Item>"}, set()),
    (TYPES, "New:\n  fields:\n    a:\n      type: i32\n      |", {"min", "default"}, set()),
]

HOVERS = [
    ("components:\n  K|it:", "One field of each kind."),
    (KIT + "hea|lth: 1", "Hit points. (i32)"),
    (KIT + "mo|od: calm", "How it feels."),
    (KIT + "it|em: blade", "shared<Item>"),
    ("components:\n  Motion:\n    dr|ag: 1", "velocity decays"),
    ("prefab: goblin\narguments:\n  le|vel: 1", "How tough it is."),
    ("chil|dren: []", "Objects, in order"),
]


def files_of(store):
    return [(path, path.read_text("utf-8")) for path in sorted(store.resolve().rglob("*.y*ml"))]


class Editor(unittest.TestCase):
    def setUp(self):
        signal.alarm(300)
        self.folder = Path(tempfile.mkdtemp(prefix="prefab-test-"))
        self.addCleanup(shutil.rmtree, self.folder)

    def start(self, settings):
        session = Session(self.folder, settings)
        self.addCleanup(session.close)
        return session

    def edit(self, *layers):
        schema = self.folder / "schema.json"
        result = run_command("schema", *(f"--store={layer}" for layer in layers), "-o", schema)
        self.assertEqual(result.returncode, 0, result.stderr)
        return self.start({"schemas": {schema.as_uri(): ["*.yaml", "*.yml"]}})

    def assert_accepted(self, session, files):
        self.assertTrue(files)
        self.assertEqual([(str(path), found) for (path, _), found
                          in zip(files, session.problems(files)) if found], [])

    def test_every_valid_file_is_accepted(self):
        released = Path("tests/fixtures/version1")
        manual = self.folder / "manual"
        for name, text in re.findall(r"```yaml\n# game/(\S+)\n(.*?)```",
                                     Path("docs/files.md").read_text("utf-8"), re.S):
            (manual / name).parent.mkdir(parents=True, exist_ok=True)
            (manual / name).write_text(text, "utf-8")
        for layers in ([STORE], [Path("prefabs")], [released], [manual],
                       [released, Path("tests/fixtures/version1_patch")],
                       [Path("tests/codegen/programs/awkward")]):
            with self.subTest(layers[-1]):
                result = run_command("check", *(f"--store={layer}" for layer in layers))
                self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
                self.assert_accepted(self.edit(*layers), files_of(layers[-1]))

    def test_typos_are_flagged_on_their_line(self):
        found = self.edit(STORE).problems([(self.folder / name, text) for name, text in TYPOS])
        plain = self.folder / "plain"
        shutil.copytree(STORE, plain, ignore=shutil.ignore_patterns("spellings.*"))
        self.assertEqual(run_command("check", "--strict", "--store", plain).returncode, 0)
        for (name, text), problems in zip(TYPOS, found):
            with self.subTest(text):
                self.assertEqual({line for line, _ in problems}, {text.count("\n") + 1})
                (plain / name).write_text(text)
                status = run_command("check", "--strict", "--store", plain).returncode
                (plain / name).unlink()
                self.assertEqual(status, 1)

    def test_current_names_of_the_right_sort_are_offered(self):
        session = self.edit(STORE)
        for name, text, wanted, unwanted in OFFERS:
            with self.subTest(text):
                offered = set(session.offers(self.folder / name, text))
                self.assertEqual((wanted - offered, unwanted & offered), (set(), set()), offered)

    def test_descriptions_are_shown(self):
        session, path = self.edit(STORE), self.folder / PREFAB
        for text, words in HOVERS:
            with self.subTest(text):
                shown = session.hover(path, text).replace("&lt;", "<").replace("&gt;", ">")
                self.assertIn(words, shown)
                self.assertNotIn("||", shown)
        self.assertIn("Hit points.", session.offers(path, KIT + "|")["health"])
        self.assertIn("Attacks on sight.", session.offers(path, KIT + "mood: |")["angry"])

    def test_a_new_project_works_by_its_settings_or_by_its_first_lines(self):
        self.assertEqual(run_command("init", self.folder).returncode, 0)
        settings = json.loads((self.folder / ".vscode/settings.json").read_text())
        files = files_of(self.folder / "prefabs")
        for session, texts in (
                (self.start({}), files),
                (self.start({"schemas": settings["yaml.schemas"]}),
                 [(path, text.split("\n", 1)[1]) for path, text in files])):
            self.assert_accepted(session, texts)
            self.assertTrue(all(session.problems(
                [(path, text + "Typo: 1\n") for path, text in texts])))


if __name__ == "__main__":
    main()
