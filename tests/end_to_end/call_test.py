"""The clients that we ship: `prefab call`, the Python example, and the benchmark's."""
import json
import pathlib
import re
import socket
import subprocess
import sys

import msgpack
from support.service import COMMAND, PATIENCE, ServiceTest, environment, main, run_command


class AgainstTheServer(ServiceTest):
    def call(self, *words):
        result = run_command("call", "--connect", self.server.name, *words)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def test_a_printed_handle_is_an_argument_with_or_without_quotes(self):
        self.serve()
        _, ship = json.loads(self.call("instantiate", "ships/fighter", '{"count": 2}'))
        self.call("set", ship, ".:Sprite.layer", "-7")
        printed = self.call("get", json.dumps(ship))
        self.assertIn('"drag": 0.4}', printed)
        self.assertEqual(json.loads(printed)["components"]["Sprite"]["layer"], -7)

    def test_an_error_gives_its_code_and_message(self):
        self.serve()
        result = run_command("call", "--listen", self.server.name, "instantiate", "ships/fightr")
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertRegex(result.stderr, "^prefab: error: not_found: .*'ships/fighter'")

    def test_it_presents_a_token_over_a_socket(self):
        token = "a-token-for-these-tests"
        self.serve("--socket", self.folder / "socket", token=token)
        (self.folder / "token").write_text(token + "\n")
        words = ("call", "worlds", "--socket", self.server.name)
        self.assertIn("main", run_command(*words, token=token).stdout)
        self.assertIn("main", run_command(*words, "--token-file", self.folder / "token").stdout)
        for wrong in (None, "another-token-altogether"):
            result = run_command(*words, token=wrong)
            self.assertEqual((result.returncode, result.stdout), (1, ""))
            self.assertIn("denied: ", result.stderr)

    def test_subscribe_prints_notifications_until_the_server_ends(self):
        self.serve("--watch")
        with subprocess.Popen([COMMAND, "call", "subscribe", "--connect", self.server.name],
                              env=environment(), stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              text=True) as listener:
            try:
                json.loads(listener.stdout.readline())
                self.write("fresh.prefab.yaml", "name: Fresh")
                notification = json.loads(listener.stdout.readline())
            finally:
                self.assertEqual(self.server.stop(), 0)
            self.assertEqual(notification["method"], "reloaded")
            self.assertIn("fresh", str(notification["params"]))
            self.assertIn("closed the connection", listener.stderr.read())
        self.assertEqual(listener.returncode, 1)

    def test_the_python_example_prints_what_it_says(self):
        example, token = pathlib.Path("docs/examples/client.py"), "a-token-for-these-tests"
        expected = example.read_text().split("# Output:\n")[1].replace("# ", "")
        for place in ((), ("--socket", self.folder / "socket")):
            self.serve(*place, token=token)
            printed = subprocess.check_output([sys.executable, example, self.server.name],
                                              text=True, env=environment(token), timeout=PATIENCE)
            self.assertEqual(printed, expected)

    def test_the_benchmark_serves_its_clients_in_flat_memory(self):
        result = run_command("bench", "--suite", "service", "--objects", "50")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(result.stdout, r"clients at once +5\b")
        self.assertRegex(result.stdout, r"their errors +0(\.0+)?\s")
        # A connection keeps two buffers of up to 8 KiB, as the timing of its reads has it.
        growth = re.search(r"growth of the server's memory +(\S+) kB", result.stdout)
        self.assertLess(float(growth[1]), 20, "kB, over 10,000 pairs")


class AgainstAStandIn(ServiceTest):
    """The test is the server, so it sees the very bytes, and can answer anything."""

    def exchange(self, words, answer):
        """`answer` makes bytes from the request's id. Gives the request, output and errors."""
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.settimeout(PATIENCE)
            address = f"127.0.0.1:{listener.getsockname()[1]}"
            with subprocess.Popen([COMMAND, "call", "--connect", address, *words],
                                  env=environment(), stdout=subprocess.PIPE,
                                  stderr=subprocess.PIPE, encoding="utf-8") as caller:
                with listener.accept()[0] as connection:
                    received = next(msgpack.Unpacker(connection.makefile("rb", buffering=0)))
                    connection.sendall(answer(received[1]))
                    output, errors = caller.communicate(timeout=PATIENCE)
        self.assertEqual(caller.returncode, 1 if errors else 0, errors)
        return received, output, errors

    def printed(self, packed):
        return self.exchange(["m"], lambda id: bytes([0x94, 1, id, 0xC0]) + packed)[1]

    def test_arguments_arrive_exactly(self):
        values = [2**64 - 1, 2**63, -2**63, 2**53 + 1, -1, -0.5, 1.0, 1e300, True, None, "é😀",
                  {'1"2\\': [3, "4", {"z": -5, "a": 6.5}], "-7": 2**64 - 2}]
        bare = ["a/b", "007", "1 2", "", "name: New\n", "$left:Sprite.layer", "-1x"]
        received, _, _ = self.exchange(["m", *map(json.dumps, values), *bare],
                                       lambda id: msgpack.packb([1, id, None, None]))
        self.assertEqual(repr(received[3]), repr(values + bare))

    def test_results_print_exactly(self):
        sizes = (0, 1, 15, 16, 31, 32, 255, 256, 65536)
        integers = [n for bits in (5, 7, 8, 15, 16, 31, 32, 63) for n in (2**bits, -2**bits)]
        value = [integers, 2**64 - 1, 0.1, 2.0, False, True, None, 'é"\\\n\x01',
                 [["x" * n, [0] * n, {str(i): i for i in range(n)}] for n in sizes]]
        self.assertTrue(repr(json.loads(self.printed(msgpack.packb(value)))) == repr(value))

    def test_no_control_character_reaches_the_terminal(self):
        self.assertEqual(self.printed(msgpack.packb("\0\x1b\x7f\x9b\xa0")),
                         '"\\u0000\\u001b\\u007f\\u009b\xa0"\n')

    def test_floats_print_in_their_shortest_form(self):
        floats = [0.1, 3.0, -0.0, float("-inf"), float("nan")]
        self.assertEqual(self.printed(msgpack.packb(floats, use_single_float=True)),
                         '[0.1, 3, -0.0, "-inf", "nan"]\n')

    def test_a_result_may_have_any_depth(self):
        self.assertEqual(self.printed(b"\x91" * 50000 + b"\x80"),
                         "[" * 50000 + "{}" + "]" * 50000 + "\n")

    def test_silence_and_nonsense_are_errors(self):
        self.assertIn("no answer", self.exchange(["m", "--timeout", "0.05"], lambda _: b"")[2])
        self.assertIn("not MessagePack-RPC", self.exchange(["m"], lambda _: b"HTTP/1.1 400")[2])

    def test_bad_usage_is_found_before_connecting(self):
        for words, status, message in (
                ([], 2, "needs METHOD"), (["m", '{"count": }'], 2, "is not JSON"),
                (["m", b'\xef\xbb\xbf{"\\ud83d\\ude00": 1, "\xf0\x9f\x98\x80": 2}'], 2,
                 "duplicate"),
                (["m", '{"a": 1, "a": 2}'], 2, "duplicate"),
                (["m", "--connect", "127.0.0.1:0", "--socket", "none"], 2, "--socket"),
                (["m"], 1, "cannot connect")):
            with self.subTest(words):
                result = run_command("call", *words)
                self.assertEqual((result.returncode, result.stdout), (status, ""))
                self.assertIn(message, result.stderr)

    def test_an_argument_must_be_utf8(self):
        result = run_command("call", "m", b"\xff")
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        self.assertIn("not UTF-8", result.stderr)


if __name__ == "__main__":
    main()
