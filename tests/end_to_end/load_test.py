"""Clients that hurry, dawdle or misbehave, and each limit's refusal."""
import select
import socket
import struct

import msgpack
from support.service import ServiceTest, main, request, run_command


class Framing(ServiceTest):
    def test_pipelined_requests_are_answered_in_order(self):
        self.serve()
        wire = self.wire()
        names = ["weapons/bullet", "absent"] * 1500
        wire.send(b"".join(request(n, "instantiate", name) for n, name in enumerate(names)))
        wire.socket.shutdown(socket.SHUT_WR)
        replies = list(iter(wire.receive, None))
        self.assertEqual([reply[:2] for reply in replies], [[1, n] for n in range(len(names))])
        self.assertEqual(len({reply[3][0] for reply in replies[::2]}), 1500)
        self.assertEqual({reply[2][0] for reply in replies[1::2]}, {"not_found"})

    def test_a_request_may_arrive_a_byte_at_a_time(self):
        self.serve()
        wire, call = self.wire(), self.connect()
        for byte in request(2**32 - 1, "instantiate", "weapons/bullet", {"count": 300}):
            self.assertEqual(call("query", ["Projectile"])["handles"], [])
            wire.send(bytes([byte]))
        _, number, error, handles = wire.receive()
        self.assertEqual((number, error, len(handles)), (2**32 - 1, None, 300))

    def test_a_notification_is_run_and_not_answered(self):
        self.serve()
        wire = self.wire()
        wire.send(msgpack.packb([2, "instantiate", ["weapons/bullet"]])
                  + request(7, "query", ["Projectile"]))
        _, number, _, page = wire.receive()
        self.assertEqual((number, len(page["handles"])), (7, 1))

    def test_other_protocols_are_hung_up_on(self):
        self.serve()
        call, spawn = self.connect(), request(1, "instantiate", "weapons/bullet")
        for start in (b"G", b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n",
                      b"POST / HTTP/1.1\r\n\r\n" + spawn, b"\x16\x03\x01", b"\xc1",
                      msgpack.packb([5, 1, "ping", []])):
            with self.subTest(start):
                wire = self.wire()
                wire.send(start)
                self.assertIsNone(wire.receive())
        self.assertEqual(call("query", ["Projectile"])["handles"], [])


class Neighbours(ServiceTest):
    def setUp(self):
        super().setUp()
        self.serve("--max-queued-size", "65536")
        self.call = self.connect()
        [self.ship] = self.call("instantiate", "ships/fighter")

    def assert_served(self):
        self.assertEqual(self.call("get", self.ship)["name"], "Fighter")

    def test_a_stalled_client_holds_up_nobody_and_may_go_on(self):
        wire, message = self.wire(), request(1, "get", self.ship)
        wire.send(message[:-2])
        self.assert_served()
        wire.send(message[-2:])
        self.assertEqual(wire.receive()[3]["name"], "Fighter")

    def test_a_client_that_never_reads_is_paused_and_loses_nothing(self):
        self.serve("--socket", self.folder / "socket", "--max-queued-size", "65536")
        call, wire, count = self.connect(), self.wire(), 1500
        [ship] = call("instantiate", "ships/fighter")
        wire.send(b"".join(request(n, "get", ship) for n in range(count)))
        counts = [0]

        def only_ours_are_run():
            counts.append(call("stats")["requests"])
            return len(counts) > 10 and counts[-1] - counts[-10] == 9

        self.wait_until(only_ours_are_run)
        self.assertLess(counts[-1] - len(counts), count / 2)
        self.assertEqual([wire.receive()[1] for _ in range(count)], list(range(count)))

    def test_a_flood_leaves_turns_for_others(self):
        wire = self.wire()
        wire.socket.setblocking(False)
        flood, at = msgpack.packb([2, "ping", []]) * 10000, 0
        for _ in range(10):
            for _ in range(100):
                if select.select([], [wire.socket], [], 0)[1]:
                    at = (at + wire.socket.send(flood[at:])) % len(flood)
            self.assert_served()
        self.assertEqual(self.call("stats")["connections"], 2)

    def test_clients_may_vanish_with_replies_unsent(self):
        for reset in (0, 1) * 5:
            wire = self.wire()
            wire.send(request(1, "subscribe") + request(2, "get", self.ship) * 200 + b"\x94\x00")
            self.assertIsNone(wire.receive()[2])
            wire.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", reset, 0))
            wire.socket.close()
            self.assert_served()
        self.wait_until(lambda: self.call("stats")["connections"] == 1)


class Limits(ServiceTest):
    def test_message_size(self):
        self.serve("--max-message-size", "1000")
        with self.refused("limit_exceeded", "1000"):
            self.connect()("put_prefab", "long", "name: " + "x" * 1000)
        wire = self.wire()
        wire.send(request(5, "ping")[:-1] + b"\xdd\xff\xff\xff\xff")
        _, number, error, _ = wire.receive()
        self.assertEqual((number, error[0]), (5, "limit_exceeded"))
        self.assertIsNone(wire.receive())
        self.connect()("put_prefab", "long", "name: " + "x" * 900)

    def test_reply_size(self):
        self.serve("--max-reply-size", "500")
        call = self.connect()
        with self.refused("limit_exceeded", "500"):
            call("instantiate", "weapons/bullet", {"count": 500})
        self.assertEqual(call("query", ["Projectile"])["handles"], [])
        [ship] = call("instantiate", "ships/fighter")
        with self.refused("limit_exceeded", "500"):
            call("get", ship)

    def test_connections(self):
        self.serve("--max-connections", "2")
        call, second = self.connect(), self.wire()
        self.wait_until(lambda: call("stats")["connections"] == 2)
        third = self.wire()
        kind, method, (code, message) = third.receive()
        self.assertEqual((kind, method, code), (2, "error", "limit_exceeded"))
        self.assertIsNone(third.receive())
        result = run_command("call", "ping", "--connect", self.server.name)
        self.assertEqual((result.returncode, result.stderr),
                         (1, f"prefab: error: {code}: {message}\n"))
        second.socket.close()
        self.wait_until(lambda: call("stats")["connections"] == 1)
        self.assertEqual(self.connect()("stats")["connections"], 2)

    def test_objects(self):
        self.serve("--max-objects", "10")
        call = self.connect()
        for count in (11, 2**40):
            with self.refused("limit_exceeded"):
                call("instantiate", "weapons/bullet", {"count": count})
        bullets = call("instantiate", "weapons/bullet", {"count": 10})
        call("save_world", "main", "full")
        for refused in (("instantiate", "weapons/bullet"), ("clone", bullets[0]),
                        ("load_world", "main", "full")):
            with self.subTest(refused[0]), self.refused("limit_exceeded", "10"):
                call(*refused)
        self.assertCountEqual(call("query", ["Projectile"])["handles"], bullets)
        call("destroy", bullets[1])
        self.assertEqual(len(call("clone", bullets[0])), 1)

    def test_a_small_request_cannot_take_gigabytes(self):
        self.serve()
        call = self.connect()
        with self.refused("limit_exceeded", "bytes"):
            call("put_prefab", "huge", "components: {Pilot: {items.resize: 230000000}}")
        call("put_prefab", "big", "components: {Pilot: {items.resize: 1000000}}")
        with self.refused("limit_exceeded", "bytes of memory"):
            call("instantiate", "big", {"count": 240})
        self.assertEqual(call("stats")["objects"], 0)

    def test_a_short_path_cannot_pass_many_siblings_many_times(self):
        self.serve()
        call = self.connect()
        parent = call("create")
        call("instantiate", "weapons/bullet", {"count": 50000, "parent": parent})
        child = call("create", "a", {"parent": parent, "components": {"Pilot": None}})
        self.assertEqual(call("find", parent, "a/../a"), child)
        with self.refused("limit_exceeded", "paths"):
            call("find", parent, "a/../" * 201 + "a")

    def test_no_series_of_requests_passes_the_limit_on_memory(self):
        text = "components: {Pilot: {items.resize: 100000}}"
        self.write("big.prefab.yaml", text)
        series = {
            "instantiate": lambda call, big, n: call("instantiate", "big"),
            "clone": lambda call, big, n: call("clone", big),
            "load_world": lambda call, big, n: call("load_world", "main", "one"),
            "resize": lambda call, big, n: call("create", {"components": {
                "Pilot": {"items.resize": 100000}}}),
            "put_prefab": lambda call, big, n: call("put_prefab", f"p{n}", text),
            "worlds": lambda call, big, n: (call("create_world", f"w{n}"),
                                            call("instantiate", "big", {"world": f"w{n}"})),
        }
        for name, grow in series.items():
            with self.subTest(name):
                self.serve("--max-memory", "16000000")
                call = self.connect()
                [big] = call("instantiate", "big")
                call("save_world", "main", "one", {"replace": True})
                with self.refused("limit_exceeded", "16000000 bytes of memory"):
                    for number in range(20):
                        grow(call, big, number)
                self.assertGreater(number, 5)
                self.assertEqual(call("get", big, "Pilot.items.99999"), "")

    def test_the_memory_of_what_is_destroyed_serves_another_prefab(self):
        for name in "ab":
            self.write(f"{name}.prefab.yaml", "components: {Pilot: {items.resize: 100000}}")
        self.serve("--max-memory", "16000000")
        call = self.connect()
        for name in "abab":
            call("destroy", call("instantiate", name, {"count": 12}))

    def test_every_name_is_listed_however_much_there_is_to_compile(self):
        for number in range(30):
            self.write(f"z{number}.prefab.yaml", "components: {Pilot: {items.resize: 100000}}")
        self.serve("--max-memory", "16000000")
        sizes = [each["objects"] for each in self.connect()("list") if each["name"][0] == "z"]
        self.assertEqual((len(sizes), sizes[0], sizes[-1]), (30, 1, None))

    def test_a_merge_cannot_pass_the_limit_on_memory(self):
        self.serve("--max-memory", "16000000")
        call, listener = self.connect(), self.wire()
        call("put_prefab", "grows", "{}")
        call("instantiate", "grows", {"count": 1000})
        listener.send(request(1, "subscribe"))
        listener.receive()
        call("put_prefab", "grows", "components: {Pilot: {items.resize: 9999}}", {"replace": True})
        self.assertEqual(listener.receive()[1], "reloaded")
        self.assertEqual(listener.receive()[2][0]["code"], "limit_exceeded")
        self.assertEqual(call("query", ["Pilot"])["handles"], [])

    def test_worlds(self):
        self.serve("--max-worlds", "2")
        call = self.connect()
        call("create_world", "second")
        with self.refused("limit_exceeded", "2"):
            call("create_world", "third")
        call("drop_world", "second")
        call("create_world", "third")


if __name__ == "__main__":
    main()
