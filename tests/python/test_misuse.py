"""Nothing that Python does crashes the interpreter. MISUSE_SEEDS asks for a longer run."""
import collections
import copy
import faulthandler
import gc
import os
import pickle
import random
import sys
import threading
import warnings
import weakref
from pathlib import Path

import numpy
import prefab
from common import PREFABS, Case

SEEDS = int(os.environ.get("MISUSE_SEEDS", 8))
CLASSES = [getattr(prefab, name) for name in (
    "Store World Snapshot Object Objects Query Hooks Struct List Map Vector ComponentRef".split())]
NAMES = ["ships/fighter", "ships/drone", "weapons/bullet", "blasts/small", "Left", "$engine", ".."]
COMPONENTS = "Transform Pilot Hull Script Level Collider Thruster Projectile Player".split()
PATHS = ["Transform.position", "Hull.armor", "Pilot.faction", "Pilot.main_gun", "Pilot.items"]
ODD = [None, True, 0, 1, 3, -1, 2**64, 0.5, float("nan"), "", "heat", "a.b", "\0", "\ud800", b"x",
       (1, 2, 3), [], {}, ["a", "b"], {"a": [1, {}]}, {"health": 1}, {"shots": [1, 2, 3]}, [[1, 2]],
       numpy.zeros((2, 3)), numpy.array(1), object(), len, slice(None, None, -2)]
# These would write files.
SKIPPED = {"save", "write_pack"}
# What a reload may turn the store's Script into.
SCRIPTS = ["{settings: any, file: string}", "{file: i8, settings: list<vec2>}", "{extra: ref}",
           "{settings: 'map<string, list<Wave>>', more: 'array<string, 2>'}"]


class Meddler:
    """Does something else whenever it is converted, and when it is collected."""

    def __init__(self, act):
        self.act, self.cycle = act, self

    def __index__(self):
        self.act()
        return 1

    __float__ = __index__

    def __del__(self):
        self.act()


class Player:
    """Uses what earlier calls gave, in any way, also from hooks and finalizers."""

    def __init__(self, seed):
        self.random, self.store = random.Random(seed), prefab.Store(PREFABS)
        self.things, self.outcomes = [], collections.Counter()
        self.depths, self.left = collections.Counter(), 2500
        self.renew()

    def renew(self):
        world = prefab.World(self.store)
        self.things += [world, world.spawn("ships/fighter"), world.snapshot()]
        self.world = world

    def pick(self, kind=object):
        return self.random.choice([each for each in self.things[-40:] if isinstance(each, kind)])

    def value(self):
        if self.random.random() < 0.05:
            return Meddler(self.act)
        return self.random.choice(self.random.choice([ODD, ODD, NAMES, COMPONENTS, self.things]))

    def hook(self, target, cause):
        self.things.append(target)
        self.act()
        if self.random.random() < 0.1:
            raise KeyError

    def call_anything(self):
        target = self.pick()
        name = self.random.choice([name for name in dir(target) if name not in SKIPPED and (
            name[0] != "_" or name in ("__getitem__", "__setitem__", "__delitem__", "__init__"))])
        found = getattr(target, name)
        if not callable(found):
            return found
        return found(*(self.value() for _ in range(self.random.randrange(3))))

    def use_member(self):
        target = self.pick((prefab.Object, prefab.Struct, prefab.Map))
        name = self.random.choice(list(target))
        if self.random.random() < 0.4:
            target[name] = self.random.choice([self.value(), target[name]])
        return target[name]

    def use_query(self):
        path = self.random.choice(PATHS)
        query = self.world.query(path.split(".")[0])
        query[path] = self.random.choice([query[path], self.value()])
        return self.random.choice([query, iter(query), query.objects])

    def reload(self):
        Path("mod/a.types.yaml").write_text(f"Script: {{fields: {self.random.choice(SCRIPTS)}}}")
        self.random.choice([self.store.load, self.store.load, self.store.unload])("mod")
        if self.random.random() < 0.5:
            self.world.merge()
        return self.pick(prefab.Object).add("Script")

    def act(self):
        thread = threading.get_ident()
        if self.depths[thread] > 3 or self.left <= 0:
            return
        self.depths[thread] += 1
        self.left -= 1
        choice = self.random.choice
        try:
            result = choice([
                *[self.call_anything, self.use_member] * 8, self.use_query, self.reload,
                lambda: self.world.spawn(choice(NAMES)), lambda: self.world.spawn(NAMES[0]),
                lambda: self.pick(prefab.Object).add(choice(COMPONENTS)),
                lambda: self.pick(prefab.Object).destroy(), lambda: self.world.snapshot(),
                lambda: self.pick(prefab.Object).attach(self.pick(prefab.Object)),
                lambda: self.pick(prefab.List).append(self.value()),
                lambda: self.pick(prefab.Snapshot).restore(), lambda: self.world.clone(),
                lambda: self.world.load(self.pick(prefab.World).to_bytes())[:0],
                lambda: self.world.add_hooks(choice(COMPONENTS[:3]), **{
                    choice(["create", "destroy", "changed", "active_changed"]): self.hook}),
                lambda: choice([self.renew, lambda: self.world.close(), gc.get_count])(),
                lambda: (lambda kind: kind.__new__(kind))(choice(CLASSES)),
                lambda: choice([next, list, repr, prefab.plain, copy.copy, copy.deepcopy,
                                pickle.dumps])(self.pick()) and None,
                lambda: self.things.pop(self.random.randrange(len(self.things))) and None,
            ])()
            if type(result).__module__.startswith("prefab") or hasattr(type(result), "__next__"):
                self.things.append(result)
            self.outcomes["done"] += 1
        except Exception as error:
            self.outcomes[type(error)] += 1
        finally:
            self.depths[thread] -= 1

    def play(self):
        while self.left > 0:
            self.act()
            try:
                if self.world.count > 300:
                    self.world.close()
            except prefab.StaleError:
                self.renew()
            except (KeyError, prefab.Error):
                pass


class Misuse(Case):
    def play(self, thread_count):
        self.addCleanup(gc.set_threshold, *gc.get_threshold())
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        faulthandler.dump_traceback_later(SEEDS * 30, exit=True)  # of a deadlock
        self.addCleanup(faulthandler.cancel_dump_traceback_later)
        # Any text may be taken for a path, ".." too.
        folder = self.folder() / "inner"
        (folder / "mod").mkdir(parents=True)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder)
        gc.set_threshold(20)
        sys.setswitchinterval(1e-5)
        outcomes = collections.Counter()
        for seed in range(SEEDS):
            player = Player(seed)
            threads = [threading.Thread(target=player.play) for _ in range(thread_count)]
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                for thread in threads:
                    thread.start()
                for thread in threads:
                    thread.join()
            self.assertLessEqual(player.left, 0)
            outcomes += player.outcomes
        self.assertNotIn(SystemError, outcomes)
        self.assertGreater(outcomes["done"], SEEDS * 400)
        self.assertLessEqual({prefab.StaleError, prefab.BusyError, prefab.WrongTypeError},
                             set(outcomes))
        self.assertTrue(gc.isenabled())

    def test_random_calls(self):
        self.play(1)

    def test_random_calls_from_threads(self):
        self.play(3)

    def test_what_outlives_its_world_is_stale(self):
        world, ship = self.world, self.ship
        position, items, snapshot = ship.Transform.position, ship.Pilot.items, world.snapshot()
        query = world.query("Hull")
        armor, iterator, twin = query["Hull.armor"], iter(query), world.clone()
        self.store.close()
        self.assertEqual(world.spawn("weapons/bullet").name, "Bullet")
        world.close()
        world.close()
        for use in (lambda: ship.name, lambda: position.x, items.pop, snapshot.take, world.clone,
                    snapshot.restore, iterator.__next__, lambda: query["Hull.armor"],
                    lambda: prefab.World(self.store),
                    lambda: prefab.World.__new__(prefab.World).count):
            self.assertRaises(prefab.StaleError, use)
        snapshot.restore(twin)
        self.assertEqual(twin.query("Hull")["Hull.armor"].tolist(), armor.tolist())

    def test_a_world_lasts_as_long_as_a_view_and_is_then_collected_with_its_hooks(self):
        heard = []
        world = prefab.World(prefab.Store(PREFABS))
        world.add_hooks("Pilot", destroy=lambda *_, cycle=world.snapshot(): heard.append(cycle))
        items, watcher = world.spawn("fighter").Pilot.items, weakref.ref(world)
        del world
        gc.collect()
        self.assertEqual(items, ["flare", "flare"])
        del items
        gc.collect()
        self.assertEqual((watcher(), heard), (None, []))
