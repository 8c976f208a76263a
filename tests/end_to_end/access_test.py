"""Who may connect, what they may write, and how the server starts and ends."""
import itertools
import os
import resource
import signal
import stat

from support.service import ENDING, OTHERS, PATIENCE, ServiceTest, main, request, run_command

TOKEN = "a-token-for-these-tests"
REPLACE = {"replace": True}


class Tokens(ServiceTest):
    def assert_needs_the_token(self):
        with self.refused("denied"):
            self.connect()("instantiate", "weapons/bullet")
        for wrong in ("", TOKEN[:-1], TOKEN + "s", TOKEN.upper()):
            with self.refused("denied"):
                self.connect()("auth", wrong)
        call = self.connect()
        call("auth", TOKEN)
        self.assertEqual(call("query", ["Projectile"])["handles"], [])

    def test_a_token_comes_from_the_environment(self):
        self.serve(token=TOKEN)
        self.assert_needs_the_token()

    def test_a_token_comes_from_a_file(self):
        (self.folder / "token").write_text(TOKEN + "\n")
        self.serve("--token-file", self.folder / "token")
        self.assert_needs_the_token()

    def test_a_request_behind_a_wrong_token_is_not_run(self):
        self.serve(token=TOKEN)
        wire = self.wire()
        wire.send(request(1, "auth", "wrong") + request(2, "instantiate", "weapons/bullet"))
        self.assertEqual(wire.receive()[2][0], "denied")
        self.assertIsNone(wire.receive())
        call = self.connect()
        call("auth", TOKEN)
        self.assertEqual(call("query", ["Projectile"])["handles"], [])


class Defaults(ServiceTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.umask, os.umask(0))

    def assert_only_private(self, name):
        self.assertEqual(os.listdir(self.private), [name])
        for path in (self.private, self.private / name):
            self.assertEqual(path.stat().st_mode & OTHERS, 0, path)

    def test_the_default_is_a_private_socket_that_call_finds(self):
        self.assertIn("cannot connect", run_command("call", "worlds").stderr)
        self.assertEqual(self.serve(place=()).address, str(self.private / "server.sock"))
        self.assert_only_private("server.sock")
        self.assertIn("main", run_command("call", "worlds").stdout)

    def test_loopback_gets_a_private_token_that_call_finds(self):
        tokens, port = set(), 0
        for ending in (signal.SIGKILL, ENDING):
            _, port = self.serve(place=("--listen", f"127.0.0.1:{port}")).address
            name = f"127.0.0.1-{port}.token"
            self.assert_only_private(name)
            with self.refused("denied", "token"):
                self.connect()("put_prefab", "new", "name: New")
            tokens.add((self.private / name).read_text())
            self.assertTrue(self.connect()("auth", (self.private / name).read_text()))
            for host in ("127.0.0.1", "localhost"):
                called = run_command("call", "worlds", "--connect", f"{host}:{port}")
                self.assertIn("main", called.stdout, called.stderr)
            self.server.stop(ending)
        self.assertEqual([len(token) for token in tokens], [64, 64])
        self.assertEqual(os.listdir(self.private), [])

    def test_a_folder_that_others_can_write_to_is_not_used(self):
        self.private.mkdir(0o777)
        for words in (("serve",), ("serve", "--listen", "127.0.0.1:0"), ("call", "ping")):
            with self.subTest(words):
                self.assertIn("must be private", run_command(*words).stderr)
        self.assertEqual(os.listdir(self.private), [])


class Storage(ServiceTest):
    def test_a_read_only_server_spawns_and_writes_nothing(self):
        self.serve("--read-only")
        call, before = self.connect(), self.files()
        [bullet] = call("instantiate", "weapons/bullet")
        for refused in (("put_prefab", "new", "name: New"), ("capture", bullet, "new"),
                        ("save_world", "main", "new")):
            with self.subTest(refused[0]), self.refused("denied", "read-only"):
                call(*refused)
        self.assertEqual(self.files(), before)

    def test_no_name_leads_out_of_the_folder(self):
        self.serve()
        call, before = self.connect(), self.files()
        [bullet] = call("instantiate", "weapons/bullet")
        for name in ("../out", "ships/../../out", str(self.folder / "out"), "..\\out", "..", ""):
            for refused in (("put_prefab", name, "name: Out"), ("capture", bullet, name),
                            ("save_world", "main", name), ("load_world", "main", name)):
                with self.subTest(refused), self.refused("invalid_argument"):
                    call(*refused)
        self.assertEqual(self.files(), before)

    def test_no_link_leads_out_of_the_folder(self):
        self.serve()
        (self.folder / "outside").mkdir()
        (self.store / "door").symlink_to(self.folder / "outside")
        wire = self.wire()
        wire.send(request(1, "put_prefab", "door/out", "name: Out"))
        self.assertIn("link", wire.receive()[2][1])
        self.assertEqual(list((self.folder / "outside").iterdir()), [])

    def test_every_acknowledged_prefab_is_whole_after_a_kill(self):
        """Each is written twice, so that kills land in replacing a file as well as making one."""
        def text(number):
            return "children:\n" + "".join(f"- name: v{number}c{i}\n" for i in range(50))

        acknowledged = {}
        for kill_after in (1, 4, 9):
            self.serve()
            wire, first = self.wire(), 100 * kill_after
            numbers = range(first, first + 60)
            wire.send(b"".join(request(n, "put_prefab", f"p/{n // 2}", text(n), REPLACE)
                               for n in numbers))
            for count, (_, number, error, _) in enumerate(iter(wire.receive, None), 1):
                self.assertIsNone(error)
                acknowledged[number // 2] = number
                if count == kill_after:
                    self.assertEqual(self.server.stop(signal.SIGKILL), -signal.SIGKILL)
            self.assertGreaterEqual(count, kill_after)

        checked = run_command("check", "--store", self.store)
        self.assertEqual(checked.returncode, 0, checked.stderr)
        self.serve()
        call = self.connect()
        written = {int(path.name.split(".")[0]) for path in self.store.glob("p/[0-9]*.yaml")}
        for name in written | set(acknowledged):
            children = call("get", *call("instantiate", f"p/{name}"))["children"]
            versions = range(acknowledged.get(name, 2 * name), 2 * name + 2)
            self.assertIn([child["name"] for child in children],
                          [[f"v{version}c{i}" for i in range(50)] for version in versions])


class TwoServers(ServiceTest):
    def test_of_two_puts_that_clash_exactly_one_is_written(self):
        wires = [self.serve() and self.wire() for _ in range(2)]
        for number in range(20):
            for side, wire in enumerate(wires):
                wire.send(request(1, "put_prefab", f"p{number}-{side}", f"aliases: [a{number}]"))
            errors = [error[0] for wire in wires if (error := wire.receive()[2])]
            self.assertIn(errors, (["already_exists"], ["busy"]))
        checked = run_command("check", "--store", self.store)
        self.assertEqual(checked.returncode, 0, checked.stderr)


class InterruptedWrites(ServiceTest):
    """Past its limit on a file's size, a process gets an error, and SIGXFSZ."""

    def start(self, **process):
        """Gives requests that replace a file, and ones that make a file."""
        self.serve(**process)
        self.call = self.connect()
        [ship] = self.call("instantiate", "ships/fighter")
        self.call("save_world", "main", "slot", REPLACE)
        self.call("set", ship, "Pilot.callsign", "Wren")
        self.before = self.files()
        self.limit(resource.RLIMIT_CORE, 0)
        self.old_limit = self.limit(resource.RLIMIT_FSIZE, 10)
        return [("save_world", "main", "slot", REPLACE), ("save_world", "main", "new"),
                *(write for name in ("weapons/bullet", "new") for write in (
                    ("put_prefab", name, "name: Replacement", REPLACE),
                    ("capture", self.call("create", "Replacement"), name, REPLACE)))]

    def limit(self, kind, value):
        old, most = resource.prlimit(self.server.process.pid, kind)
        resource.prlimit(self.server.process.pid, kind, (value, most))
        return old

    def test_a_full_disk_leaves_the_files_and_the_store(self):
        # Python ignores SIGXFSZ, and so then does the server.
        writes = self.start(restore_signals=False)
        prefabs, bullet = self.call("list"), self.call("get_prefab", "weapons/bullet")
        for write in writes:
            with self.subTest(write), self.refused("io_failure", "too large"):
                self.call(*write)
        self.assertEqual(self.files(), self.before)
        self.assertEqual(self.call("list"), prefabs)
        self.assertEqual(self.call("get_prefab", "weapons/bullet"), bullet)
        self.limit(resource.RLIMIT_FSIZE, self.old_limit)
        for write in writes:
            self.call(*write)
        self.assertEqual(self.call("get_prefab", "weapons/bullet")["name"], "Replacement")

    def test_a_kill_leaves_the_files_and_only_a_hidden_one_more(self):
        """Each server starts on what the last one left."""
        for number in range(6):
            write = self.start()[number]
            self.wire().send(request(1, *write))
            self.assertEqual(self.server.process.wait(PATIENCE), -signal.SIGXFSZ, write)
            after = self.files()
            for backup in self.store.rglob("*.~1~"):
                self.assertEqual(after.pop(backup), after[backup.with_suffix("")])
                backup.unlink()
            [partial] = after.keys() - self.before.keys()
            self.assertEqual((partial.name[0], len(after.pop(partial))), (".", 10), write)
            self.assertEqual(after, self.before, write)
        checked = run_command("check", "--store", self.store)
        self.assertEqual(checked.returncode, 0, checked.stderr)


class Lifetime(ServiceTest):
    def test_port_zero_picks_a_port(self):
        self.assertRegex(self.serve().greeting, r"^listening on 127\.0\.0\.1:[1-9][0-9]*\n$")

    def test_a_socket_is_private_whatever_the_umask(self):
        self.addCleanup(os.umask, os.umask(0))
        self.serve("--socket", self.folder / "socket")
        self.assertEqual(stat.S_IMODE((self.folder / "socket").stat().st_mode) & 0o077, 0)
        self.assertEqual(len(self.connect()("instantiate", "weapons/bullet")), 1)

    def test_a_signal_closes_connections_and_removes_the_socket(self):
        for number, watch in itertools.product((signal.SIGINT, signal.SIGTERM), ([], ["--watch"])):
            with self.subTest(number=number, watch=watch):
                self.serve("--socket", self.folder / "socket", *watch)
                wire = self.wire()
                wire.send(request(1, "instantiate", "ships/fighter") + request(2, "ping")[:3])
                self.assertIsNone(wire.receive()[2])
                self.assertEqual(self.server.stop(number), 0)
                self.assertIsNone(wire.receive())
                self.assertFalse((self.folder / "socket").exists())

    def test_a_socket_is_taken_from_a_dead_server_and_not_from_a_live_one(self):
        path = self.folder / "socket"
        self.serve("--socket", path)
        self.assertEqual(run_command("serve", "--socket", path).returncode, 1)
        self.assertIn("main", str(self.connect()("worlds")))
        self.server.stop(signal.SIGKILL)
        self.serve("--socket", path)
        self.assertIn("main", str(self.connect()("worlds")))


if __name__ == "__main__":
    main()
