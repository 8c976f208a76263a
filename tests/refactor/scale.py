"""Times refactorings of a generated store against `check`.

Usage: scale.py COMMAND [PREFABS] [--instructions]   With the flag, callgrind counts instead.
"""
import pathlib
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time

KINDS = 50
CASES = [
    ("check", ("check",)),
    ("a prefab", ("rename", "prefab", "parts/p7", "parts/turret")),
    ("an object", ("rename", "object", "parts/p7:Muzzle", "Barrel")),
    ("a type", ("rename", "type", "Kind7x", "Seventh")),
    ("a field", ("rename", "field", "Kind7x.power7x", "strength")),
    ("a field in every file", ("rename", "field", "Health.points", "left")),
    ("uses", ("uses", "parts/p7")),
]


def generate(folder, count):
    """A hundredth are parts, a fifth are variants, and the others nest two parts each."""
    rolls = random.Random(1)
    parts = max(count // 100, 8)
    files = {"game.types.yaml": "Health:\n  fields: {points: i32, aim: ref, drop: prefab}\n"
             + "".join(f"Kind{i}x:\n  fields: {{power{i}x: f32}}\n" for i in range(KINDS))}
    for i in range(count):
        kind, left, right = rolls.randrange(KINDS), rolls.randrange(parts), rolls.randrange(parts)
        text = f"components:\n  Health: {{points: {i}}}\n  Kind{kind}x: {{power{kind}x: 1.5}}\n"
        if i < parts:
            text += "children:\n  - name: Muzzle\n    components:\n      Sprite: {layer: 1}\n"
        elif i > parts and i % 5 == 0:
            text = f"prefab: units/g{(i - 1) // 100}/u{i - 1}\n{text}"
        else:
            text += (f"children:\n  - {{name: Left, prefab: parts/p{left}}}\n"
                     f"  - {{name: Right, prefab: parts/p{right}}}\n  - name: Hull\n"
                     "    components:\n      Transform: {position: [0, 1, 2]}\n"
                     f"      Health: {{aim: ../Left/Muzzle, drop: parts/p{left}}}\n")
        files[(f"parts/p{i}" if i < parts else f"units/g{i // 100}/u{i}") + ".prefab.yaml"] = text
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def measure(command, folder, counting):
    if counting:
        command = ["valgrind", "--tool=callgrind", "--callgrind-out-file=counts", *command]
    subprocess.run(["sync", "-f", folder], check=False)
    start = time.perf_counter()
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    seconds = time.perf_counter() - start
    cost = int(re.findall(r"Collected : (\d+)", result.stderr)[0]) / 1e6 if counting else seconds
    return cost, "".join(re.findall(r"\d+ files? changed", result.stdout))


def main():
    counting = "--instructions" in sys.argv
    program, *count = (word for word in sys.argv[1:] if word != "--instructions")
    baseline = 0
    for name, arguments in CASES:
        runs = []
        for _ in range(1 if counting else 3):
            folder = pathlib.Path(tempfile.mkdtemp(prefix="prefab-scale-"))
            generate(folder / "prefabs", int(count[0]) if count else 10000)
            runs.append(measure([pathlib.Path(program).resolve(), *arguments], folder, counting))
            shutil.rmtree(folder)
        cost, changed = min(runs)
        baseline = baseline or cost
        unit = "M" if counting else "s"
        print(f"{name:22} {cost:9.3f} {unit} {cost / baseline:5.2f}x  {changed}")


if __name__ == "__main__":
    main()
