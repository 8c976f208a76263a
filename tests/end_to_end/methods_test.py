"""Every method, through a client that knows nothing of this server."""
import json
import struct

from support.service import ServiceTest, main, run_command

STRATEGIES = ("compiled", "handwritten", "reflected", "serialized")


def comparable(value):
    """Without handles, with keys in order, and with floats at single precision."""
    if isinstance(value, dict):
        return [(key, comparable(item)) for key, item in value.items() if key != "handle"]
    if isinstance(value, list):
        return [comparable(item) for item in value]
    return struct.unpack("f", struct.pack("f", value))[0] if isinstance(value, float) else value


def names(items):
    return [item["name"] for item in items]


class Methods(ServiceTest):
    def setUp(self):
        super().setUp()
        self.serve()
        self.call = self.connect()

    def spawn(self, name, **options):
        [root] = self.call("instantiate", name, options)
        return root

    def component(self, handle, name):
        return self.call("get", handle)["components"][name]

    def printed(self, *words):
        return json.loads(run_command(*words, "--store", self.store, "--json").stdout)

    def test_the_store_is_described(self):
        self.assertIsNone(self.call("ping"))
        self.assertEqual(self.call("list"), self.printed("list"))
        self.assertLessEqual({"Transform", "Pilot"}, set(names(self.call("types"))))
        self.assertIn("Kestrel", str(self.call("get_prefab", "ships/fighter")))

    def test_get_is_what_spawn_prints_but_for_handles(self):
        for name in ("ships/fighter", "ships/carrier", "ships/ace", "levels/siege"):
            [expected] = self.printed("spawn", name)
            for strategy in STRATEGIES:
                with self.subTest(name=name, strategy=strategy):
                    tree = self.call("get", self.spawn(name, strategy=strategy))
                    self.assertEqual(comparable(tree), comparable(expected))

    def test_instantiate_takes_a_count_a_parent_and_values(self):
        parent = self.spawn("weapons/bullet")
        ships = self.call("instantiate", "ships/fighter", {
            "count": 3, "parent": parent, "values": {"Left:Transform.position": [1, 2.5, 3]}})
        children = self.call("get", parent)["children"]
        self.assertEqual([child["handle"] for child in children], ships)
        for ship in ships:
            left = self.call("find", ship, "Left")
            self.assertEqual(self.component(left, "Transform")["position"], [1, 2.5, 3])
            self.assertEqual(self.component(ship, "Pilot")["main_gun"]["handle"], left)

    def test_a_refused_request_changes_nothing(self):
        bullet = self.spawn("weapons/bullet")
        before = self.call("get", bullet)
        for code, *refused in (
                ("unknown_method", "spawn"), ("invalid_argument", "instantiate"),
                ("not_found", "instantiate", "absent"),
                ("not_found", "instantiate", "weapons/bullet", {"values": {".:Motion.dreg": 1}}),
                ("wrong_type", "set", bullet, ".:Motion.velocity", [1, 2, "three"]),
                ("invalid_argument", "destroy", [bullet, "no handle"]),
                ("cycle", "attach", bullet, bullet)):
            with self.subTest(refused), self.refused(code):
                self.call(*refused)
        self.assertEqual(self.call("query", ["Projectile"])["handles"], [bullet])
        self.assertEqual(self.call("get", bullet), before)

    def test_a_clone_has_what_was_set_and_references_of_its_own(self):
        ship = self.spawn("ships/fighter")
        self.call("set", ship, ".:Pilot.callsign", "Wren")
        copies = self.call("clone", ship, {"count": 2})
        self.assertEqual(len({ship, *copies}), 3)
        for copy in copies:
            pilot = self.component(copy, "Pilot")
            self.assertEqual(pilot["callsign"], "Wren")
            self.assertEqual(pilot["main_gun"]["handle"], self.call("find", copy, "$left"))

    def test_attach_places_and_detaches(self):
        ship = self.spawn("ships/fighter", values={".:Transform.position": [5, 0, 0]})
        bullet, right = self.spawn("weapons/bullet"), self.call("find", ship, "Right")
        self.call("attach", bullet, ship, {"keep_global": True, "before": right})
        self.assertEqual(names(self.call("get", ship)["children"])[:3], ["Left", "Bullet", "Right"])
        self.assertEqual(self.component(bullet, "Transform")["position"], [-5, 0, 0])
        self.call("attach", bullet, None)
        self.assertNotIn("Bullet", names(self.call("get", ship)["children"]))

    def test_destroyed_handles_stay_stale(self):
        bullets = self.call("instantiate", "weapons/bullet", {"count": 3})
        self.call("destroy", bullets[0])
        self.call("destroy", bullets[1:])
        self.call("instantiate", "weapons/bullet", {"count": 3})
        for bullet in bullets:
            with self.refused("stale_handle"):
                self.call("get", bullet)

    def test_query_pages_give_each_object_once(self):
        bullets = self.call("instantiate", "weapons/bullet", {"count": 150})
        self.spawn("ships/fighter")
        pages = [self.call("query", ["Projectile", "Motion"], {"limit": 64})]
        for _ in range(2):
            pages.append(self.call("query", ["Projectile", "Motion"],
                                   {"limit": 64, "cursor": pages[-1]["cursor"]}))
        self.assertIsNone(pages[-1]["cursor"])
        self.assertCountEqual([handle for page in pages for handle in page["handles"]], bullets)

    def test_a_query_leaves_out_the_excluded_types(self):
        bullet = self.spawn("weapons/bullet")
        self.spawn("ships/fighter")
        others = self.call("query", ["Motion"], {"without": ["Projectile"]})["handles"]
        self.assertCountEqual(self.call("query", ["Motion"])["handles"], [bullet, *others])
        with self.refused("not_found", "Projectil"):
            self.call("query", [], {"without": ["Projectil"]})
        with self.refused("invalid_argument", "without"):
            self.call("query", [], {"without": "Projectile"})
        with self.refused("limit_exceeded", "at most 8"):
            self.call("query", [], {"without": ["Motion"] * 9})

    def test_step_moves_one_world(self):
        self.call("create_world", "other")
        still, moving = self.spawn("weapons/bullet"), self.spawn("weapons/bullet", world="other")
        self.call("step", 0.25, {"world": "other", "count": 2})
        self.assertEqual(self.component(moving, "Transform")["position"], [0, 20, 0])
        self.assertEqual(self.component(still, "Transform")["position"], [0, 0, 0])

    def test_a_handle_means_nothing_in_another_world(self):
        self.call("create_world", "other")
        self.assertEqual(names(self.call("worlds")), ["main", "other"])
        ours, theirs = self.spawn("ships/fighter"), self.spawn("ships/fighter", world="other")
        for refused in (("attach", ours, theirs),
                        ("set", ours, ".:Pilot.main_gun", {"handle": theirs}),
                        ("instantiate", "weapons/bullet", {"world": "main", "parent": theirs})):
            with self.subTest(refused), self.refused("invalid_argument", "world"):
                self.call(*refused)
        self.call("drop_world", "other")
        self.call("create_world", "other")
        self.spawn("ships/fighter", world="other")
        with self.refused("stale_handle"):
            self.call("get", theirs)

    def test_put_and_captured_prefabs_reach_the_folder(self):
        self.call("put_prefab", "new/text", "components: {Sprite: {layer: 3}}")
        self.call("put_prefab", "new/map", {"components": {"Sprite": {"layer": 4}}})
        ship = self.spawn("ships/fighter", values={".:Sprite.layer": 5})
        self.call("capture", ship, "new/whole")
        self.call("capture", ship, "new/variant", {"variant": True})
        for name, layer in (("text", 3), ("map", 4), ("whole", 5), ("variant", 5)):
            [tree] = self.printed("spawn", f"new/{name}")
            self.assertEqual(tree["components"]["Sprite"]["layer"], layer)
            self.assertEqual(self.component(self.spawn(f"new/{name}"), "Sprite")["layer"], layer)
        self.assertIn("prefab: ships/fighter", (self.store / "new/variant.prefab.yaml").read_text())

    def test_a_value_that_a_client_set_stays_through_a_reload(self):
        self.call("put_prefab", "rock", "components: {Motion: {drag: 1}}")
        untouched, touched = self.spawn("rock"), self.spawn("rock")
        self.call("set", touched, {"Motion.drag": 1})
        self.call("put_prefab", "rock", "components: {Motion: {drag: 2}}", {"replace": True})
        self.assertEqual(self.component(untouched, "Motion")["drag"], 2)
        self.assertEqual(self.component(touched, "Motion")["drag"], 1)

    def test_an_invalid_prefab_is_not_written(self):
        before = self.files()
        with self.refused("not_found", "Sprite"):
            self.call("put_prefab", "weapons/bullet", "components: {Sprit: {}}", {"replace": True})
        with self.refused("cycle"):
            self.call("put_prefab", "weapons/turret", "prefab: ships/fighter", {"replace": True})
        self.assertEqual(self.files(), before)
        self.assertEqual(self.call("get", self.spawn("weapons/bullet"))["name"], "Bullet")

    def test_a_save_outlives_its_server(self):
        ship = self.spawn("ships/fighter", values={".:Pilot.callsign": "Wren"})
        saved = self.call("get", ship)
        self.call("save_world", "main", "slot")
        self.assertEqual(self.server.stop(), 0)
        self.serve()
        call = self.connect()
        with self.refused("stale_handle"):
            call("get", ship)
        loaded = call("load_world", "main", "slot")
        self.assertFalse(loaded["skipped"])
        self.assertEqual([comparable(call("get", root)) for root in loaded["roots"]],
                         [comparable(saved)])

    def test_a_world_built_by_hand_is_replaced_by_its_save(self):
        hero = self.call("create", "Hero", {"components": {"Transform": {"position": [5, 0, 0]}}})
        hand = self.call("create", "Hand", {"parent": hero})
        self.call("add_component", hand, "Transform", {"position": [0, 1, 0]})
        held = self.spawn("weapons/bullet", parent=hand)
        self.call("remove_component", held, "Motion")
        self.call("rename", held, "Charm")
        self.call("set_active", held, False)
        self.call("join_group", hero, "party")
        saved = self.call("get", hero)
        self.call("save_world", "main", "slot")
        self.assertEqual(names(self.call("saves")), ["slot"])

        old = self.call("roots")
        self.call("load_world", "main", "slot")
        self.call("destroy", old)
        [hero] = self.call("group_members", "party")
        self.assertEqual(self.call("roots"), [hero])
        self.assertEqual(comparable(self.call("get", hero)), comparable(saved))
        self.assertEqual(self.call("get", hero, "Hand:Transform.position.y"), 1)
        held = self.call("find", hero, "Hand/Charm")
        self.assertEqual(self.call("prefab_of", held), "weapons/bullet")
        self.assertEqual(self.call("global_transform", held)["position"], [5, 1, 0])

    def test_stats_count(self):
        before = self.call("stats")
        self.call("instantiate", "weapons/bullet", {"count": 7})
        after = self.call("stats")
        self.assertEqual([after[key] - before[key] for key in ("requests", "objects")], [2, 7])


class Watching(ServiceTest):
    def test_subscribers_hear_of_reloads_and_their_errors(self):
        self.write("mine.prefab.yaml", "components: {Sprite: {layer: 1}}")
        self.serve("--watch")
        listener, leaver = self.session(), self.session()
        listener.request("subscribe")
        leaver.request("subscribe")
        leaver.request("unsubscribe")
        [mine] = listener.request("instantiate", "mine")
        for text, method, word in (("components: {Sprite: {layer: 2}}", "reloaded", "mine"),
                                   ("components: {Sprit: {}}", "reload_failed", "Sprit")):
            self.write("mine.prefab.yaml", text)
            _, heard, parameters = listener.next_message()
            self.assertEqual(heard, method)
            self.assertIn(word, str(parameters))
            self.assertEqual(listener.request("get", mine)["components"]["Sprite"]["layer"], 2)

        # Had it been told of those, they would come before this one.
        leaver.request("subscribe")
        self.write("mine.prefab.yaml", "components: {Motoin: {}}")
        self.assertIn("Motoin", str(leaver.next_message()))


if __name__ == "__main__":
    main()
