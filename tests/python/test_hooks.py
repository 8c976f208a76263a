"""Hooks, and what they may try."""
import gc
import threading

import prefab
from common import Case
from prefab import Cause


class Hooks(Case):
    def test_each_kind_is_heard_until_it_is_removed(self):
        heard = []
        hooks = self.world.add_hooks("Pilot", **{
            kind: lambda target, cause, kind=kind: heard.append((kind, target, cause))
            for kind in ("create", "destroy", "changed", "active_changed")})
        twin = self.ship.clone()
        twin.Pilot.items.append("mine")
        self.world.query("Pilot")["Pilot.morale"] = 1
        twin.active = False
        twin.destroy()
        hooks.remove()
        self.ship.destroy()
        self.assertEqual([(kind, cause) for kind, target, cause in heard if target == twin], [
            ("create", Cause.CLONE), ("changed", Cause.EDIT), ("changed", Cause.EDIT),
            ("active_changed", Cause.EDIT), ("destroy", Cause.EDIT)])
        self.assertEqual(len(heard), 6)

    def test_the_first_exception_surfaces_when_the_call_is_done(self):
        errors = [KeyboardInterrupt(), ValueError(), ValueError()]
        left = errors[::-1]

        def fail(target, cause):
            raise left.pop()

        self.world.add_hooks("Projectile", create=fail)
        with self.assertRaises(KeyboardInterrupt) as caught:
            self.world.spawn_many("weapons/bullet", 3)
        self.assertIs(caught.exception, errors[0])
        self.assertEqual((left, len(self.world.query("Projectile"))), ([], 3))
        self.assertTrue(gc.isenabled())

    def test_an_exception_surfaces_in_the_innermost_call(self):
        def spawn(target, cause):
            self.assertRaises(ZeroDivisionError, self.world.spawn, "weapons/bullet")

        self.world.add_hooks("Projectile", create=lambda *_: 1 / 0)
        self.world.add_hooks("Pilot", destroy=spawn)
        self.ship.destroy()
        self.assertEqual(self.world.count, 1)

    def test_a_hook_may_destroy_its_object_but_not_close_its_world(self):
        self.world.add_hooks("Projectile", create=lambda target, _: target.destroy())
        self.assertFalse(self.world.spawn("weapons/bullet").alive)
        causes = []
        self.world.add_hooks("Pilot", changed=lambda target, _: target.destroy(),
                             destroy=lambda _, cause: (causes.append(cause), self.world.close()))
        self.assertRaises(prefab.BusyError, setattr, self.ship.Pilot, "morale", 1)
        self.assertRaises(prefab.BusyError, self.world.close)
        self.assertEqual((causes, self.ship.alive), ([Cause.WORLD_END], False))

    def test_hooks_that_cause_each_other_for_ever_end_in_an_exception(self):
        self.world.add_hooks("Projectile", create=lambda *_: self.world.spawn("weapons/bullet"))
        self.assertRaises((RecursionError, prefab.LimitError), self.world.spawn, "weapons/bullet")

    def test_another_thread_waits_for_the_call_that_a_hook_is_in(self):
        counts = []
        other = threading.Thread(target=lambda: counts.append(self.world.count))

        def start(target, cause):
            other.start()
            other.join(0.05)

        self.world.add_hooks("Pilot", destroy=start)
        self.ship.destroy()
        other.join()
        self.assertEqual(counts, [0])
