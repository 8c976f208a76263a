"""The command as a process: its arguments, environment, streams and terminal, on any system."""
import contextlib
import fcntl
import json
import os
import pty
import select
import subprocess
import termios

from support.service import COMMAND, PATIENCE, WINDOWS, ServiceTest, environment, main, run_command

NAME = "корабль-船-é"


class Text(ServiceTest):
    def setUp(self):
        super().setUp()
        self.store = self.store.rename(self.folder / NAME)
        self.write(f"{NAME}.prefab.yaml", f"name: {NAME}\n")

    def output(self, *arguments):
        return subprocess.check_output([COMMAND, *arguments], cwd=self.folder, timeout=PATIENCE)

    def test_arguments_may_have_any_characters(self):
        [root] = json.loads(self.output("spawn", NAME, "--store", NAME, "--json"))
        self.assertEqual(root["name"], NAME)
        self.assertIn("'😀 \"x\"'", run_command('😀 "x"').stderr)

    def test_redirected_output_is_utf8_with_bare_line_feeds(self):
        names = sorted(str(path.relative_to(self.store)).removesuffix(".prefab.yaml")
                       for path in self.store.rglob("*.prefab.yaml"))
        self.assertEqual(self.output("list", "--store", NAME), "\n".join([*names, ""]).encode())
        self.output("header", "--store", NAME, "-o", f"{NAME}.h")
        self.assertEqual(self.output("header", "--store", NAME),
                         (self.folder / f"{NAME}.h").read_bytes())

    def test_the_systems_separator_parts_a_stores_path(self):
        path = os.path.join(".", NAME, "..", NAME, "").replace("/", "\\" if WINDOWS else "/")
        self.assertEqual(self.output("show", NAME, "--store", path).split()[0], NAME.encode())
        self.store = path
        self.serve(cwd=self.folder)
        self.connect()("put_prefab", f"new/{NAME}", "{}")
        self.assertTrue((self.folder / NAME / "new" / f"{NAME}.prefab.yaml").exists())

    def test_a_token_may_have_any_characters_and_come_from_any_editor(self):
        self.serve(token=NAME)
        self.assertTrue(self.connect()("auth", NAME))
        file = self.folder / f"{NAME}.token"
        for encoding, words in (("utf-8", "main"), ("utf-8-sig", "main"), ("utf-16", "UTF-16")):
            file.write_text(NAME + "\r\n", encoding)
            called = run_command("call", "worlds", "--connect", self.server.name,
                                 "--token-file", file)
            self.assertIn(words, called.stdout + called.stderr)

    def test_a_reader_that_has_gone_gets_no_message(self):
        reading, writing = os.pipe()
        os.close(reading)
        with open(writing, "wb") as pipe:
            result = subprocess.run([COMMAND, "list"], stdout=pipe, stderr=subprocess.PIPE,
                                    timeout=PATIENCE, check=False)
        self.assertEqual((result.returncode, result.stderr), (1, b""))

    @contextlib.contextmanager
    def on_terminal(self, *arguments):
        self.terminal, its_end = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        termios.tcsetwinsize(its_end, (50, 200))
        with subprocess.Popen([COMMAND, *arguments], cwd=self.folder, env=environment(),
                              stdin=its_end, stdout=its_end, stderr=its_end,
                              start_new_session=True,
                              preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) as process:
            self.addCleanup(os.close, its_end)
            try:
                yield process
            finally:
                process.kill()

    def await_shown(self, text):
        shown = b""
        while text.encode() not in shown:
            self.assertTrue(select.select([self.terminal], [], [], PATIENCE)[0], shown)
            shown += os.read(self.terminal, 65536)

    def test_a_terminal_shows_any_characters(self):
        self.write("ёж.prefab.yaml", "{}")
        with self.on_terminal("list", "--store", NAME):
            self.await_shown("ёж")

    def test_ctrl_c_ends_a_server_cleanly(self):
        with self.on_terminal("serve", "--store", NAME, "--watch") as server:
            self.await_shown("listening")
            self.assertIn("main", run_command("call", "worlds").stdout)
            os.write(self.terminal, b"\x03")
            self.assertEqual(server.wait(PATIENCE), 0)
        self.assertEqual(os.listdir(self.private), [])


if __name__ == "__main__":
    main()
