"""Stores, spawning, the hierarchy, snapshots and saves."""
import numpy
import prefab
from common import PREFABS, Case


class Stores(Case):
    def test_a_later_layer_wins_until_it_is_unloaded(self):
        mod = self.folder({"fighter2.prefab.yaml": "name: Old"})
        pack = self.folder() / "game.pack"
        prefab.Store(PREFABS, mod).write_pack(pack)
        (mod / "fighter2.prefab.yaml").write_text("name: New")
        for base in (pack, str(pack), pack.read_bytes()):
            store = prefab.Store(base, mod)
            self.assertEqual(store.prefabs, sorted([*self.store.prefabs, "fighter2"]))
            self.assertEqual(prefab.World(store).spawn("fighter2").name, "New")
            store.unload(mod)
            self.assertEqual(prefab.World(store).spawn("fighter2").name, "Old")

    def test_an_error_names_its_place(self):
        with self.assertRaisesRegex(prefab.Error, r"a\.prefab\.yaml:2:\d+: .*Transform") as caught:
            prefab.Store(self.folder({"a.prefab.yaml": "components:\n  Transfrom:\n"}))
        self.assertEqual(caught.exception.line, 2)
        self.assertRaisesRegex(prefab.Error, "nowhere", prefab.Store, self.folder() / "nowhere")
        self.assertRaises(prefab.FormatError, prefab.Store, b"no pack")


class Spawning(Case):
    def test_arguments_are_for_all_or_for_each(self):
        tints = numpy.arange(12).reshape(3, 4)
        drones = self.world.spawn_many("ships/drone", 3, {"shots": 5}, each={"tint": tints},
                                       positions=tints[:, :3], parent=self.ship)
        for drone, tint in zip(drones, tints.tolist(), strict=True):
            self.assertEqual(list(drone.Sprite.color), tint)
            self.assertEqual(drone.Transform, {"position": tuple(tint[:3]), "scale": (1, 1, 1),
                                               "rotation": (0, 0, 0, 1)})
            self.assertEqual((drone.find("$gun").Spread.shots, drone.parent), (5, self.ship))
        self.assertEqual(len(self.world.spawn_many("ships/drone", 0, each={"shots": []})), 0)

    def test_a_refused_spawn_makes_nothing(self):
        many = self.world.spawn_many
        self.assert_refused(LookupError, "ships/drone", many, "ships/dron", 1)
        self.assert_refused(LookupError, "shots", many, "ships/drone", 1, {"shot": 1})
        self.assert_refused(TypeError, "shots", many, "ships/drone", 2, each={"shots": [1, -1]})
        self.assert_refused(ValueError, "2 values", many, "ships/drone", 2, each={"shots": [1]})
        self.assert_refused(ValueError, "shape", many, "ships/drone", 2, positions=[1, 2])
        self.assert_refused(ValueError, "negative", many, "ships/drone", -1)
        self.assert_refused(MemoryError, "", many, "ships/drone", 2**62)

    def test_references_lead_into_a_clone(self):
        self.ship.Pilot.callsign = "Mine"
        for twin in self.ship.clone_many(2):
            self.assertEqual(twin.Pilot.callsign, "Mine")
            self.assertEqual(twin.Pilot.main_gun, twin.find("Left"))

    def test_the_hierarchy_can_be_walked_and_edited(self):
        world, ship = self.world, self.ship
        self.assertEqual(len(ship.descendants), world.count - 1)
        crate = world.create("Crate")
        crate.attach_before(ship.find("Right"))
        self.assertEqual([child.name for child in ship.children][:3], ["Left", "Crate", "Right"])
        self.assert_refused(ValueError, "", ship.attach, crate)
        ship.active, crate.name, ship.Transform.position = False, "Box", (1, 2, 3)
        self.assertEqual((crate.active, crate.active_in_hierarchy), (True, False))
        crate.attach(None, keep_global=True)
        self.assertEqual((crate.components, crate.Transform.position), (["Transform"], (1, 2, 3)))
        self.assertEqual({(root.name, root.prefab) for root in world.roots},
                         {("Fighter", "ships/fighter"), ("Box", None)})


class State(Case):
    def test_a_snapshot_restores_its_world_and_a_clone(self):
        before, snapshot = self.world.checksum(), self.world.snapshot()
        items = self.ship.Pilot.items
        self.ship.destroy()
        twin = self.world.clone()
        snapshot.restore()
        self.assertEqual((self.world.checksum(), twin.count, items), (before, 0, ["flare"] * 2))
        self.world.step(1)
        snapshot.take()
        snapshot.restore(twin)
        self.assertEqual(twin.checksum(), self.world.checksum())
        self.assertNotEqual(twin.checksum(), before)
        self.assertRaises(prefab.ArgumentError, snapshot.restore, prefab.World(self.store))

    def test_a_save_loads_from_a_file_and_from_bytes(self):
        self.ship.Pilot.items.append("mine")
        path = self.folder() / "slot.save"
        self.world.save(path)
        self.assertEqual(path.read_bytes(), self.world.to_bytes())
        for save in (path, self.world.to_bytes()):
            [ship] = prefab.World(self.store).load(save)
            self.assertEqual(ship.Pilot.items, ["flare", "flare", "mine"])
        self.assert_refused(prefab.FormatError, "", self.world.load, path.read_bytes()[:-3])

    def test_what_a_load_leaves_out_is_a_warning(self):
        self.store.load(self.folder({"a.types.yaml": "Bag: {fields: {size: i8}}"}))
        self.ship.add("Bag")
        with self.assertWarnsRegex(prefab.DataWarning, "Bag"):
            prefab.World(prefab.Store(PREFABS)).load(self.world.to_bytes())
