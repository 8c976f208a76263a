"""Queries, and their fields as numpy arrays."""
import numpy
import prefab
from common import Case


class Arrays(Case):
    def setUp(self):
        super().setUp()
        self.world.spawn_many("weapons/bullet", 200)[::3].destroy()
        self.bullets = self.world.query("Projectile", "Transform")

    def test_each_row_is_its_objects_field(self):
        self.world.spawn_many("ships/ace", 2)
        for path, dtype, shape in (
                ("Transform.position.x", "f4", ()), ("Transform.rotation", "f4", (4,)),
                ("Projectile.damage", "i2", ()), ("Hull.armor", "u1", (4,)),
                ("Pilot.morale", "i1", ())):
            component, *names = path.split(".")
            query = self.world.query(component)
            self.assertEqual((query[path].dtype, query[path].shape), (dtype, (len(query), *shape)))
            values = numpy.arange(query[path].size).reshape(-1, *shape)[::-1]
            query[path] = values
            query[path] += 1
            for each, row in zip(query, (values + 1).tolist(), strict=True):
                found = each[component]
                for name in names:
                    found = getattr(found, name)
                self.assertEqual(list(found) if shape else found, row)

    def test_one_value_goes_to_all(self):
        guns = self.world.query("Gun")
        guns["Gun.automatic"] = False
        self.bullets["Transform.position"] = (1, 2, 3)
        self.bullets["Projectile.sort"] = 2
        self.bullets["Projectile.owner"] = self.ship.id
        last = self.bullets.objects[-1]
        self.assertEqual((last.Transform.position, last.Projectile.sort, last.Projectile.owner),
                         ((1, 2, 3), "ion", self.ship))
        self.assertEqual(guns["Gun.automatic"].tolist(), [False, False])

    def test_a_write_that_does_not_fit_is_refused(self):
        for path, values, kind, words in (
                ("Projectile.damage", 40000, TypeError, "int16"),
                ("Projectile.damage", 0.5, TypeError, "int16"),
                ("Projectile.damage", numpy.uint64(2**64 - 1), TypeError, "int16"),
                ("Projectile.owner", -1, TypeError, "uint64"),
                ("Projectile.lifetime", 1e300, TypeError, "float32"),
                ("Projectile.lifetime", "1", TypeError, "float32"),
                ("Projectile.sort", 3, TypeError, "Damage"),
                ("Projectile.damage", [1, 2], ValueError, "133 objects"),
                ("Transform.position", numpy.zeros((133, 2)), ValueError, "shape"),
                ("Sprite.texture", 1, TypeError, "string"),
                ("Motion.drag", 1, ValueError, "among")):
            with self.subTest(path=path, words=words):
                self.assert_refused(kind, words, self.bullets.__setitem__, path, values)

    def test_filters(self):
        query = self.world.query
        self.assertEqual(len(query(include_inactive=True)), self.world.count)
        self.assertEqual(list(query("Collider", without="Projectile")), [self.ship])
        self.assertEqual(len(query("Collider", without=["Projectile"], include_inactive=True)), 2)
        self.assertEqual(query("Orbit")["Orbit.axis"].shape, (0, 3))
        query("Orbit")["Orbit.axis"] += 1
        self.assertRaisesRegex(prefab.NotFoundError, "Orbit", query, "Orbyt")
        self.assertRaises(prefab.LimitError, query, *["Orbit"] * 17)

    def test_a_loop_passes_over_what_it_destroys_and_spawns(self):
        order, visited = self.bullets.objects, []
        for bullet in self.bullets:
            visited.append(bullet)
            order[2:].destroy()
            self.world.spawn("weapons/bullet")
        self.assertEqual(visited, list(order[:2]))
