"""What the tests of the Python package share."""
import tempfile
import unittest
from pathlib import Path

import prefab

CHECKOUT = Path(__file__).resolve().parents[2]
PREFABS = CHECKOUT / "prefabs"


class Case(unittest.TestCase):
    def setUp(self):
        self.store = prefab.Store(PREFABS)
        self.world = prefab.World(self.store)
        self.ship = self.world.spawn("ships/fighter")

    def folder(self, files=()):
        folder = tempfile.TemporaryDirectory(prefix="prefab-é-")
        self.addCleanup(folder.cleanup)
        for name, text in dict(files).items():
            Path(folder.name, name).write_text(text, encoding="utf-8")
        return Path(folder.name)

    def assert_refused(self, kind, words, action, *arguments, **options):
        before = self.world.checksum()
        with self.assertRaisesRegex(kind, words):
            action(*arguments, **options)
        self.assertEqual(self.world.checksum(), before)
