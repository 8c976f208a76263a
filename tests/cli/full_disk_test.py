"""A full disk or a kill leaves each file that the command replaces as it was."""
import os
import pathlib
import resource
import shutil
import signal
import subprocess
import tempfile
import unittest

from support import service

ROOM = 16
BENCH = ("bench", "ship", "--objects", "1", "--case", "batch")
# The file that each one replaces first.
WRITERS = {
    "out/game.pfpack": ("pack", "--replace", "-o", "out/game.pfpack"),
    "out/types.h": ("header", "--replace", "-o", "out/types.h"),
    "out/ship.prefab.yaml": ("unpack", "--replace", "-o", "out"),
    "out/page.html": (*BENCH, "--replace", "--html", "out/page.html"),
}
PRINTERS = [("--version",), ("--help",), ("pack", "--help"), ("list",), ("list", "--json"),
            ("show", "ship"), ("spawn", "ship", "--count=999"),
            ("spawn", "ship", "--count=999", "--json"), ("check",), ("graph",), ("header",),
            ("serve", "--listen", "127.0.0.1:0", "--no-token"), BENCH, (*BENCH, "--json")]


class FullDisk(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(tempfile.mkdtemp(prefix="prefab-test-"))
        self.addCleanup(shutil.rmtree, self.folder)
        (self.folder / "prefabs").mkdir()
        (self.folder / "prefabs/ship.prefab.yaml").write_text("components: {Sprite: {layer: 7}}")
        (self.folder / "out").mkdir()
        for name in WRITERS:
            (self.folder / name).write_text("name: old")
        self.old = self.files()

    def files(self):
        return {path.name: path.read_bytes() for path in (self.folder / "out").iterdir()}

    def run_command(self, *arguments, stdout=subprocess.PIPE, **options):
        return subprocess.run([service.COMMAND, *arguments], cwd=self.folder, stdout=stdout,
                              stderr=subprocess.PIPE, encoding="utf-8", check=False, **options)

    def run_in_little_room(self, arguments, on_signal):
        """A limit on the size of files stands in for a full disk, and its signal for a kill."""
        def limit():
            signal.signal(signal.SIGXFSZ, on_signal)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (ROOM, ROOM))
        # The limit would also cut short the counts of a build for coverage.
        variables = {**os.environ, "GCOV_PREFIX": str(self.folder / "counts")}
        return self.run_command(*arguments, preexec_fn=limit, env=variables)

    def test_a_write_that_fails_is_an_error_and_changes_nothing(self):
        for name, arguments in WRITERS.items():
            with self.subTest(name):
                result = self.run_in_little_room(arguments, signal.SIG_IGN)
                self.assertEqual(result.returncode, 1)
                self.assertIn(f"cannot write '{name}': file too large", result.stderr)
                self.assertEqual(self.files(), self.old)

    def test_a_kill_leaves_the_old_file_and_a_piece_that_loads_pass_over(self):
        for name, arguments in WRITERS.items():
            with self.subTest(name):
                result = self.run_in_little_room(arguments, signal.SIG_DFL)
                self.assertEqual(result.returncode, -signal.SIGXFSZ)
                self.assertEqual((self.folder / name).read_text(), "name: old")
        pieces = [len(text) for name, text in self.files().items()
                  if name.removesuffix(".~1~") not in self.old]
        self.assertEqual(pieces, [ROOM] * len(WRITERS))
        result = self.run_command("check", "--strict", "--store", "out")
        self.assertEqual(result.stdout, "1 prefab: 0 errors, 0 warnings\n")

    def test_only_its_own_unedited_output_is_written_over_unasked(self):
        for name in ("out/types.h", "out/page.html"):
            with self.subTest(name):
                path, replacing = self.folder / name, WRITERS[name]
                plain = [word for word in replacing if word != "--replace"]
                kept = []
                for _ in range(2):
                    kept.append(path.read_bytes())
                    self.assertIn("--replace", self.run_command(*plain).stderr)
                    self.assertEqual(path.read_bytes(), kept[-1])
                    self.assertEqual(self.run_command(*replacing).returncode, 0)
                    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
                    self.assertEqual(self.run_command(*plain).returncode, 0)
                    path.write_bytes(b"edited " + path.read_bytes())
                backups = sorted(self.folder.glob(name + ".~*"))
                self.assertEqual([backup.read_bytes() for backup in backups], kept)

    @unittest.skipUnless(os.access("/dev/full", os.W_OK), "there is no full device")
    def test_a_full_standard_output_is_an_error(self):
        for arguments in PRINTERS:
            with self.subTest(arguments), open("/dev/full", "wb") as full:
                result = self.run_command(*arguments, stdout=full)
                self.assertEqual(result.returncode, 1)
                self.assertIn("cannot write to standard output", result.stderr)


if __name__ == "__main__":
    service.main()
