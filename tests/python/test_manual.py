"""The snippets of docs/python.md run, as one program, and pass the type checker."""
import re
import subprocess
import sys

from common import CHECKOUT, PREFABS, Case


class Manual(Case):
    def test_the_snippets_run_and_have_the_right_types(self):
        page = (CHECKOUT / "docs/python.md").read_text(encoding="utf-8")
        snippets = re.findall(r"^```python\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
        self.assertEqual(len(snippets), page.count("```python"))
        folder = self.folder({"manual.py": "".join(snippets)})
        (folder / "prefabs").symlink_to(PREFABS)
        printed = subprocess.check_output([sys.executable, "manual.py"], cwd=folder, text=True)
        self.assertRegex(printed, "destroyed")
        subprocess.run([sys.executable, "-m", "mypy", "--strict", "--no-error-summary",
                        "manual.py"], cwd=folder, check=True)
