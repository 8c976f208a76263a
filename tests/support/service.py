"""A real `prefab serve` for each test, its clients, and a runner that counts as Check does."""
import contextlib
import os
import pathlib
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import unittest
import unittest.mock

import msgpack
from pynvim import msgpack_rpc

COMMAND = os.environ.get("PREFAB_COMMAND", os.path.abspath("build/prefab"))
# The Windows user's folder, if the command runs under Wine. No variable can move it there, so such
# suites run one at a time.
WINDOWS = os.environ.get("PREFAB_WINDOWS_HOME")
# Wine makes Ctrl+C of the first, and dies of the second.
ENDING = signal.SIGINT if WINDOWS else signal.SIGTERM
# The permissions that a private file lacks. Wine gives the owner's to the host's group too.
OTHERS = 0o007 if WINDOWS else 0o077
# Only a test that is failing waits this long.
PATIENCE = 60


class Refusal(Exception):
    def __init__(self, error):
        super().__init__(error)
        self.code, self.message = error


def environment(token=None):
    variables = {name: value for name, value in os.environ.items() if name != "PREFAB_TOKEN"}
    return variables if token is None else {**variables, "PREFAB_TOKEN": token}


def run_command(*arguments, token=None):
    return subprocess.run([COMMAND, *arguments], env=environment(token), capture_output=True,
                          encoding="utf-8", timeout=PATIENCE, check=False)


def request(number, method, *arguments):
    return msgpack.packb([0, number, method, arguments])


class Wire:
    """A bare connection, for what no well-behaved client would send."""

    def __init__(self, address):
        self.socket = socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET)
        self.socket.settimeout(PATIENCE)
        self.socket.connect(address)
        if not isinstance(address, str):
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.unpacker = msgpack.Unpacker()
        self.send = self.socket.sendall

    def receive(self):
        """The next message, or None once the server has closed the connection."""
        while (message := next(self.unpacker, None)) is None:
            try:
                data = self.socket.recv(65536)
            except ConnectionResetError:
                return None
            if not data:
                return None
            self.unpacker.feed(data)
        return message


class Server:
    def __init__(self, arguments, token, subcommand="serve", **process):
        self.errors = tempfile.TemporaryFile("w+")
        self.process = subprocess.Popen([COMMAND, subcommand, *arguments], env=environment(token),
                                        stdout=subprocess.PIPE, stderr=self.errors, text=True,
                                        **process)
        # pynvim has no timeouts, so a wait that would never end is ended by the server's death.
        self.watchdog = threading.Timer(2 * PATIENCE, self.process.kill)
        self.watchdog.daemon = True
        self.watchdog.start()
        self.greeting = self.process.stdout.readline()
        self.name = self.greeting.removeprefix("listening on ").strip()
        host, _, port = self.name.rpartition(":")
        self.address = (host, int(port)) if port.isdigit() else self.name

    def stop(self, number=ENDING):
        """Gives the exit status."""
        self.process.send_signal(number)
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.watchdog.cancel()
            self.process.kill()


class ServiceTest(unittest.TestCase):
    """Has a copy of the example prefabs as `store`, inside `folder`; `private` is ~/.prefab."""

    maxDiff = None

    def setUp(self):
        self.folder = pathlib.Path(tempfile.mkdtemp(prefix="prefab-"))
        self.addCleanup(shutil.rmtree, self.folder)
        self.store = shutil.copytree("prefabs", self.folder / "store")
        home = unittest.mock.patch.dict(os.environ, HOME=str(self.folder))
        home.start()
        self.addCleanup(home.stop)
        self.private = pathlib.Path(WINDOWS or self.folder) / ".prefab"
        shutil.rmtree(self.private, ignore_errors=True)

    def serve(self, *options, token=None, place=None, **process):
        """`place` is the options that say where to listen. `process` is for subprocess.Popen."""
        if place is None:
            access = () if token or "--token-file" in options else ("--no-token",)
            place = () if "--socket" in options else ("--listen", "127.0.0.1:0", *access)
        self.server = Server(["--store", self.store, *place, *options], token, **process)
        self.addCleanup(self.finish, self.server)
        self.assertRegex(self.server.greeting, "^listening on ")
        return self.server

    def finish(self, server):
        """A crash, or a sanitizer's finding, fails whichever test it happens in."""
        expected = server.process.returncode or 0
        status = server.stop()
        with server.errors, server.process.stdout:
            server.errors.seek(0)
            self.assertEqual(status, expected, server.errors.read())

    def session(self):
        address = self.server.address
        session = (msgpack_rpc.socket_session(address) if isinstance(address, str)
                   else msgpack_rpc.tcp_session(*address))
        session.error_wrapper = Refusal
        self.addCleanup(session.close)
        return session

    def connect(self):
        """Gives a function of a method and its arguments."""
        return self.session().request

    def wire(self):
        wire = Wire(self.server.address)
        self.addCleanup(wire.socket.close)
        return wire

    def write(self, name, text):
        """Replaces a file of the store at once, as editors do."""
        (self.folder / "new").write_text(text)
        (self.folder / "new").replace(self.store / name)

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def wait_until(self, condition):
        """`condition` asks the server, which paces the loop."""
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline, "the condition never held")

    @contextlib.contextmanager
    def refused(self, code, words=""):
        with self.assertRaises(Refusal) as caught:
            yield
        self.assertEqual(caught.exception.code, code, caught.exception.message)
        self.assertIn(words, caught.exception.message)


class Loader(unittest.TestLoader):
    """Under Wine, it passes over the tests that tests/windows/left_out names."""

    def getTestCaseNames(self, case):
        lines = pathlib.Path("tests/windows/left_out").read_text().splitlines() if WINDOWS else []
        suite = sys.argv[0].removeprefix("tests/").removesuffix("_test.py")
        listed = {tuple(line.split()[:2]) for line in lines}
        return [name for name in super().getTestCaseNames(case) if (suite, name) not in listed]


def main():
    result = unittest.main(exit=False, warnings="ignore", testLoader=Loader()).result
    failed = {getattr(test, "test_case", test).id() for test, _ in result.failures + result.errors}
    count = result.testsRun
    print(f"{100 * (count - len(failed)) // max(count, 1)}%: "
          f"Checks: {count}, Failures: {len(failed)}, Errors: 0")
    sys.exit(1 if failed else 0)
