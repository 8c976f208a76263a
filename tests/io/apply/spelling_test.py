"""A write-back leaves what has not changed as the file says it, and keeps paths true."""
from support import service

TYPES = """\
Kit:
  fields:
    flags: list<bool>
    spans: list<Span>
    weights: list<f32>
    resist: map<string, f32>
    moods: list<Mood>
    many: list<ref>
    aim: ref
    level: i32
    place: vec3
Span:
  fields: {low: f32, high: {type: f32, default: 9, renamed_from: top}}
Mood:
  enum: [calm, {name: angry, renamed_from: cross}]
"""
BASE = """\
parameters:
  level: {type: i32, bind: ["Arm:Kit.level", Kit.level]}
  aim: {type: ref, bind: "Arm:Kit.aim"}
components:
  Kit: {resist: {fire: 1, ice: 2}, spans: [{low: 1}, {low: 2}], weights: [1]}
children:
  - {name: Arm, components: {Kit: }}
  - {name: Leg, id: leg}
"""
THREE = "weights:\n      - 1.0 # one\n      - 2.0 # two\n      - 3.0 # three"
# What the file has; a key and its new value; and the piece of text that changes.
CASES = [
    ("place: [0.123456789, 0x10, 3]", "place.z", 4, "3]", "4]"),
    ("place: {y: 2}  # high", "place.x", 4, "2}", "2, x: 4}"),
    ("place.y: 2  # high", "place.x", 4, "high", "high\n    place.x: 4"),
    ("flags: [yes, off]", "flags.append", [False], "off", "off, false"),
    ("moods: [cross, 0]", "moods.append", ["calm"], "0", "0, calm"),
    ("many: [/Arm, Leg]", "many.append", ["Arm"], "Leg", "Leg, Arm"),
    ("spans: [{low: 1}, {top: 2}, ~]", "spans.1.high", 4, "2", "4"),
    ("spans: [{low: 1}, {top: 2}]", "spans.0.high", 4, "1", "1, high: 4"),
    (THREE, "weights", [2, 3], "      - 1.0 # one\n", ""),
    (THREE, "weights", [1, 3], "      - 2.0 # two\n", ""),
    (THREE, "weights", [7, 1, 2, 3], "      - 1.0", "      - 7\n      - 1.0"),
    (THREE, "weights.1", 3, "2.0", "3"),
    ('resist: {fire: "1", 7: 0.10}', "resist.air", 4, "0.10", "0.10, air: 4"),
    ("resist: {fire: 1.0, 7: 0.10}", "resist.remove", ["fire"], "fire: 1.0, ", ""),
    ("resist.ice: 3  # cold", "resist.ice", 4, "3", "4"),
    ("resist.ice: 3", "resist.fire", 4, "resist.ice: 3", "resist: {fire: 4, ice: 3}"),
    ("spans.1.top: 3  # far", "spans.1.high", 4, "3", "4"),
    ("weights.append: [2.0, 3.0]", "weights", [1, 3], "2.0, ", ""),
]


class Spelling(service.ServiceTest):
    def open(self, name, **files):
        (self.store / "kit.types.yaml").write_text(TYPES)
        for each, text in {"base": BASE, **files}.items():
            (self.store / f"{each}.prefab.yaml").write_text(text)
        self.serve()
        self.call = self.connect()
        self.root = self.call("instantiate", name)[0]

    def find(self, path):
        return self.call("find", self.root, path)

    def applied(self, name):
        self.call("apply", self.root)
        self.assertEqual(self.call("differences", self.root), [])
        return (self.store / f"{name}.prefab.yaml").read_text()

    def test_only_the_part_that_differs_is_written(self):
        texts = [f"prefab: base\ncomponents:\n  Kit:\n    {case[0]}\n" for case in CASES]
        self.open("base", **{f"case{number}": text for number, text in enumerate(texts)})
        for number, (written, key, value, old, new) in enumerate(CASES):
            with self.subTest(written, key=key):
                self.root = self.call("instantiate", f"case{number}")[0]
                self.call("set", self.root, f"Kit.{key}", value)
                self.assertEqual(self.applied(f"case{number}"), texts[number].replace(old, new))

    def test_bindings_follow_a_move_and_go_with_what_they_bind(self):
        self.open("base")
        self.call("attach", self.find("Arm"), self.find("Leg"))
        self.assertIn('bind: ["$leg/Arm:Kit.level", Kit.level]', self.applied("base"))
        self.call("remove_component", self.root, "Kit")
        self.assertIn('bind: ["$leg/Arm:Kit.level"]', self.applied("base"))
        self.call("destroy", self.find("Leg"))
        self.assertIn("{type: ref, bind: []}", self.applied("base"))

    def test_a_reference_in_an_argument_follows_a_move(self):
        self.open("outer", outer="children:\n  - {prefab: base, arguments: {aim: /Foe}}\n"
                                 "  - name: Foe\n  - name: Den\n")
        self.call("attach", self.find("Foe"), self.find("Den"))
        self.assertIn("arguments: {aim: ../Den/Foe}}\n  - name: Den", self.applied("outer"))

    def test_a_move_is_refused_only_if_an_override_would_lose_its_target(self):
        self.open("base", lame="prefab: base\noverrides: {Arm: {active: false}, Gone: }\n",
                  twin="prefab: base\noverrides: {Arm: {prefab: base}}\n")
        self.call("attach", self.find("Arm"), self.find("Leg"))
        with self.refused("not_found", "would lose its target"):
            self.applied("base")
        self.assertEqual((self.store / "base.prefab.yaml").read_text(), BASE)
        self.call("destroy", self.find("Leg/Arm"))
        self.assertNotIn("Arm", self.applied("base"))

    def test_no_object_can_go_before_one_that_has_no_name(self):
        self.open("odd", odd="prefab: base\nchildren: [{}]\n")
        nameless = self.call("get", self.root)["children"][2]["handle"]
        self.call("attach", self.find("Arm"), None, {"before": nameless})
        with self.refused("ambiguous", "give it a name or an id"):
            self.applied("odd")

    def test_a_name_that_comes_back_is_no_former_one(self):
        self.open("base")
        self.call("rename", self.find("Arm"), "Wing")
        self.assertIn("name: Wing, renamed_from: [Arm]", self.applied("base"))
        self.call("rename", self.find("Wing"), "Arm")
        self.assertIn("name: Arm, renamed_from: [Wing]", self.applied("base"))


if __name__ == "__main__":
    service.main()
