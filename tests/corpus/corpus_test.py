"""The corpus check passes a sound project, and fails for each fault that it looks for."""
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from support.service import main

MODEL = {"asset": {"version": "2.0"}, "nodes": [{"children": [1], "scale": [1, 2.5, 1]}, {}]}


class CorpusCheck(unittest.TestCase):
    def check(self, row="a.gltf\t3\t3\tyes", fault="never) ;;"):
        """`fault` is a branch of a shell `case` on the command's words, in which $P runs it."""
        with tempfile.TemporaryDirectory() as folder:
            corpus = Path(folder)
            (corpus / "g/p").mkdir(parents=True)
            (corpus / "g/p/a.gltf").write_text(json.dumps(MODEL))
            (corpus / "shapes.tsv").write_text(
                f"project\tfile\tobjects\tdepth\tcomplete\ng/p\t{row}\n")
            command = corpus / "command"
            command.write_text(f'#!/bin/sh\ncase "$*" in {fault} *) exec "$P" "$@";; esac\n')
            command.chmod(0o755)
            return subprocess.run(
                [sys.executable, Path(__file__).with_name("corpus.py"), command, corpus],
                env={**os.environ, "P": os.environ["PREFAB_COMMAND"]}, capture_output=True,
                text=True, check=False)

    def test_a_sound_project_passes(self):
        result = self.check()
        self.assertEqual((result.returncode, result.stdout), (0, "7 passed, 0 failed\n"))

    def test_each_fault_fails(self):
        faults = {
            "shapes.tsv has (3, 2)": {"row": "a.gltf\t3\t2\tyes"},
            "b.tscn: it was not imported": {"row": "b.tscn\t1\t1\tno"},
            "import exits with 1": {"fault": 'import*) "$P" "$@"; exit 1;;'},
            "check exits with 1": {"fault": "check*) exit 1;;"},
            "is 2.6 alone, and 2.5 in": {"fault": 'spawn*alone*) "$P" "$@" | tr 5 6;;'},
            "files differ": {"fault": 'import*again) "$P" "$@"; echo >"$4/more";;'},
            "reflected, from the pack": {"fault": '*reflected*) "$P" "$@" | tr 5 6;;'},
            "packs to other bytes": {"fault": 'unpack*) "$P" "$@"; echo {} >"$5/a.prefab.yaml";;'},
        }
        for words, fault in faults.items():
            with self.subTest(words):
                result = self.check(**fault)
                self.assertEqual(result.returncode, 1)
                self.assertIn(words, result.stdout)


if __name__ == "__main__":
    main()
