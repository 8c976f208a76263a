"""Times the package against numpy, copy.deepcopy and pickle. Usage: bench.py [BULLETS]

Each figure is the median processor time of rounds in which all of a table's rows take turns.
"""
import copy
import gc
import pickle
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
import prefab

Rows = dict[str, Callable[[], object]]
STORE = prefab.Store(Path(__file__).resolve().parents[2] / "prefabs")
X = "Transform.position.x"
# A bullet's components as they lie in its slot, on a 64-bit machine.
BULLET = numpy.dtype({"names": ["x"], "formats": ["f4"], "itemsize": 176})


class Node:
    """An object in plain Python: its components are dicts, and a reference is a Node."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.components: dict[str, Any] = {}
        self.children: list[Node] = []


def as_plain(root: prefab.Object) -> Node:
    nodes = {each: Node(each.name) for each in [root, *root.descendants]}

    def convert(value: Any) -> Any:
        if isinstance(value, prefab.ComponentRef):
            return nodes[value.object], value.component
        if isinstance(value, dict):
            return {convert(key): convert(part) for key, part in value.items()}
        if isinstance(value, (list, tuple)):
            return [convert(part) for part in value]
        return nodes[value] if isinstance(value, prefab.Object) else value

    for each, node in nodes.items():
        node.components = {name: convert(prefab.plain(each[name])) for name in each.components}
        node.children = [nodes[child] for child in each.children]
    return nodes[root]


def measure(rows: Rows, rounds: int, repeats: int = 1,
            reset: Callable[[], object] = lambda: None) -> dict[str, float]:
    """Of each row's `repeats` calls in a row, the last counts. Its result is freed untimed."""
    times: dict[str, list[float]] = {name: [] for name in rows}
    for _ in range(rounds):
        for name, action in rows.items():
            for _ in range(repeats):
                reset()
                start = time.process_time()
                result = action()
                seconds = time.process_time() - start
                del result
            times[name].append(seconds)
    return {name: statistics.median(each) for name, each in times.items()}


def show(title: str, times: dict[str, float], ratio: Callable[[float, float], str]) -> None:
    print(f"\n{title}")
    first = next(iter(times.values()))
    for index, (name, seconds) in enumerate(times.items()):
        print(f"  {name:<62}{seconds * 1e6:>12,.1f} us  {ratio(first, seconds) if index else ''}")


def slower(first: float, seconds: float) -> str:
    return f"{seconds / first:,.1f}x the first"


def arrays(count: int) -> None:
    world = prefab.World(STORE)
    world.spawn_many("weapons/bullet", count)
    bullets = world.query("Transform")
    records = numpy.zeros(count, BULLET)
    records.view("u1")[:] = 0
    positions, packed = numpy.ones((count, 3), "f4"), numpy.ones(count, "f4")

    def ours() -> None:
        bullets[X] += 1

    def round_trip(array: Any, key: Any) -> None:
        values = array[key].copy()
        values += 1
        array[key] = values

    def in_place(array: Any, key: Any) -> None:
        array[key] += 1

    times = measure({
        f'prefab: bullets["{X}"] += 1': ours,
        "numpy, whole bullets as records: read, += 1, write": lambda: round_trip(records, "x"),
        "numpy, whole bullets as records: += 1 in place": lambda: in_place(records, "x"),
        "numpy, positions alone: read, += 1, write": lambda: round_trip(positions, (..., 0)),
        "numpy, positions alone: += 1 in place": lambda: in_place(positions, (..., 0)),
        "numpy, x alone: read, += 1, write": lambda: round_trip(packed, ...),
        "numpy, x alone: += 1 in place": lambda: in_place(packed, ...),
    }, 101, 3)
    assert (bullets[X] * 2 == records["x"]).all()
    show(f"One field of {count:,} bullets", times,
         lambda first, seconds: f"prefab takes {first / seconds:.2f}x")


def spawning(name: str, count: int) -> None:
    world = prefab.World(STORE)
    template = as_plain(world.spawn(name))
    pickled = pickle.dumps(template, pickle.HIGHEST_PROTOCOL)
    show(f"Spawning {count:,} of {name}, with {world.count} objects each", measure({
        "prefab: spawn_many": lambda: world.spawn_many(name, count),
        "prefab: spawn, one by one": lambda: [world.spawn(name) for _ in range(count)],
        "copy.deepcopy": lambda: [copy.deepcopy(template) for _ in range(count)],
        "pickle.loads": lambda: [pickle.loads(pickled) for _ in range(count)],
    }, 7, reset=lambda: world.roots.destroy()), slower)


def snapshots(count: int) -> None:
    world = prefab.World(STORE)
    world.spawn_many("weapons/bullet", count)
    world.spawn_many("ships/fighter", count // 100)
    world.step(0.1)
    state, snapshot = [as_plain(root) for root in world.roots], world.snapshot()

    def roll_back() -> None:
        snapshot.take()
        snapshot.restore()

    show(f"Keeping and restoring a world of {world.count:,} objects", measure({
        "prefab: snapshot.take and restore": roll_back,
        "prefab: to_bytes, and load into a new world":
            lambda: prefab.World(STORE).load(world.to_bytes()),
        "copy.deepcopy, once": lambda: copy.deepcopy(state),
        "pickle.dumps and loads":
            lambda: pickle.loads(pickle.dumps(state, pickle.HIGHEST_PROTOCOL)),
    }, 5), slower)


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 100_000
    print(f"Python {sys.version.split()[0]}, numpy {numpy.__version__}, the collector off")
    gc.disable()
    arrays(size)
    spawning("weapons/bullet", size // 100)
    spawning("ships/fighter", size // 100)
    snapshots(size // 10)
