"""Components and fields as attributes."""
import numpy
import prefab
from common import Case
from prefab import plain


class Fields(Case):
    def test_a_nested_assignment_reaches_the_world(self):
        self.ship.Transform.position.x = 1
        self.ship.Transform.position[-1] += numpy.float32(3)
        self.ship.Transform.scale = numpy.array([2, 2, 2])
        self.ship.Hull = {"health": 7}
        self.assertEqual(self.ship.global_matrix[:3].tolist(),
                         [[2, 0, 0, 1], [0, 2, 0, 0], [0, 0, 2, 3]])
        self.assertEqual(plain(self.ship.Hull), {
            "health": 7, "armor": [12, 6, 2, 6], "resist": {"heat": 0.25},
            "wreck": "effects/explosion", "last_hit_by": None})

    def test_a_list_does_what_pythons_does(self):
        level = self.ship.add("Level")
        model = []

        def wave(count):
            return {"ship": "", "count": count, "at": self.ship}

        for edit in (lambda to: to.extend(map(wave, range(6))), lambda to: to.append(wave(9)),
                     lambda to: to.insert(-2, wave(7)), lambda to: to.insert(99, wave(8)),
                     lambda to: to.pop(1), lambda to: to.reverse(), lambda to: to.remove(wave(3)),
                     lambda to: to.__setitem__(slice(0, 2), [to[3]]), lambda to: to.append(to[0]),
                     lambda to: to.__delitem__(slice(None, None, 2)), lambda to: to.clear()):
            self.assertEqual(edit(level.waves), edit(model))
            self.assertEqual(plain(level.waves), model)
        self.assertRaises(IndexError, lambda: level.waves[0])

    def test_a_map_takes_keys_of_every_kind(self):
        self.store.load(self.folder({"a.types.yaml": """
            Cell: {fields: {row: i32, "a.b": string}}
            Grid: {fields: {by_cell: "map<Cell, i32>", by_place: "map<vec2, bool>"}}"""}))
        left = self.ship.find("Left")
        grid = self.ship.add("Grid")
        for entries, key, value in (
                (self.ship.Pilot.gun_groups, "a.b\\", [left]), (self.ship.Hull.resist, "ion", 0.5),
                (self.ship.add("Level").patrols, left, [left, None]),
                (grid.by_cell, {"row": 1, "a.b": "x"}, 3), (grid.by_place, (1.0, 2.0), True)):
            entries[key] = value
            self.assertEqual(list(entries.items())[-1], (key, value))
            self.assertEqual(list(plain(entries).items())[-1], (key, value))
            self.assertEqual(entries.pop(key), value)
            self.assertNotIn(key, entries)
            self.assertRaises(KeyError, entries.__delitem__, key)
        self.ship.Pilot.gun_groups.setdefault("new", []).append(left)
        self.assertEqual(self.ship.Pilot.gun_groups["new"], [left])

    def test_an_any_holds_what_it_was_given(self):
        script = self.ship.add("Script")
        value = {"a": [1, -2, 2.5, 2**64 - 1, "é\0x", None, True, self.ship], 3: {self.ship: []}}
        script.settings = value
        script.settings[3][self.ship].append({"deep": 1})
        value[3][self.ship].append({"deep": 1})
        self.assertEqual(repr(plain(script.settings)), repr(value))
        script.settings = {"other": 1}
        self.assertEqual(script.settings, {"other": 1})

    def test_enums_and_references(self):
        pilot, engine = self.ship.Pilot, self.ship.find("$engine")
        pilot.faction = 2
        self.assertEqual(pilot.faction, "pirates")
        self.assertIsNone(pilot.target)
        pilot.target = engine
        engine.Thruster.flame = prefab.ComponentRef(self.ship, "Sprite")
        self.assertEqual(engine.Thruster.flame, prefab.ComponentRef(self.ship, "Sprite"))
        engine.Thruster.flame = pilot.main_gun = None
        self.assertEqual((engine.Thruster.flame, pilot.main_gun), (None, None))
        engine.destroy()
        self.assertFalse(pilot.target.alive)

    def test_a_wrong_value_is_refused_whole(self):
        pilot, hull = self.ship.Pilot, self.ship.Hull
        endless = []
        endless.append(endless)
        for view, name, value, kind, words in (
                (pilot, "morale", 300, prefab.WrongTypeError, "300"),
                (pilot, "morale", 1.5, TypeError, "1.5"), (pilot, "morale", 2**70, TypeError, "64"),
                (pilot, "faction", "pirate", prefab.Error, "pirates"),
                (pilot, "callsign", "\ud800", UnicodeError, ""),
                (pilot, "items", ["a", 1], TypeError, "string"),
                (pilot, "items", {"a"}, TypeError, "set"),
                (pilot, "target", 1, TypeError, "Object"),
                (pilot, "items", endless, RecursionError, ""),
                (pilot, "target", prefab.World(self.store).create(), ValueError, "another world"),
                (hull, "helth", 1, AttributeError, "health"), (hull, "armor", [1], TypeError, "4"),
                (self.ship, "Hull", {"health": 1, "armor": "x"}, TypeError, ""),
                (self.ship, "Loot", {}, AttributeError, "Loot"),
                (self.ship.find("$engine").Thruster, "voice", 1, TypeError, "pointer")):
            with self.subTest(name=name, kind=kind):
                self.assert_refused(kind, words, setattr, view, name, value)
        self.assert_refused(TypeError, "length", hull.armor.append, 1)

    def test_what_was_set_outlasts_a_reload_though_it_equalled_the_prefabs(self):
        text = "components: {Hull: {health: %d, armor: [%d, 0, 0, 0]}, Pilot: {morale: %d}}"
        folder = self.folder({"a.prefab.yaml": text % (1, 1, 1)})
        self.store.load(folder)
        thing = self.world.spawn("a")
        thing.Hull.health = thing.Hull.armor[0] = 1
        (folder / "a.prefab.yaml").write_text(text % (22, 22, 22))
        self.store.load(folder)
        self.world.merge()
        self.assertEqual((thing.Hull.health, thing.Hull.armor[0], thing.Pilot.morale), (1, 1, 22))

    def test_a_view_follows_a_type_that_a_reload_changes(self):
        folder = self.folder({"a.types.yaml": "Bag: {fields: {size: i8}}"})
        self.store.load(folder)
        bag = self.ship.add("Bag")
        bag.size = 5
        (folder / "a.types.yaml").write_text("Bag: {fields: {tag: string, size: f64}}")
        self.store.load(folder)
        self.assertEqual(bag, {"size": 5})
        self.world.merge()
        self.assertEqual(bag, {"tag": "", "size": 5})
