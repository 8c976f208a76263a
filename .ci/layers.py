"""Checks the shape of the source. Usage: layers.py BUILD_FOLDER, after `make`.

- A top folder uses only those before it in src/layers.
- A file includes the headers of its own folder, and of another folder only the one that has that
  folder's name. It sees the folders beside and just below its own, and beside those above it.
- No files and no folders use each other in a circle, by includes or by symbols.
- The runtime needs no library but msgpack-c, and the public headers only each other and C's.
"""
import graphlib
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# Values hold containers, which hold values, so their walks call each other.
RECURSIVE = Path("src/types/values")
PLATFORM = re.compile(r"sys/|(uv|yaml|jansson|unistd|dirent|fcntl|pthread|windows)\.h$")
PORTABILITY_LAYER = "platform.c"

LAYERS = {Path(line.split()[0]): line.split()[1]
          for line in Path("src/layers").read_text().splitlines() if not line.startswith("#")}
Graph = dict[Path, set[Path]]


def layer_of(file: Path) -> Path | None:
    return next((folder for folder in LAYERS if folder in file.parents), None)


def includes(file: Path) -> Iterator[tuple[bool, str]]:
    """Whether each is in quotes, and its name."""
    for mark, name in re.findall(r'^\s*#\s*include\s*(["<])([^">]+)', file.read_text(), re.M):
        yield mark == '"', name


def may_include(file: Path, header: Path) -> bool:
    folder = header.parent
    around = {*file.parents, Path("src")}
    return folder == file.parent or (
        header.stem == folder.name and folder not in around and folder.parent in around)


def check_includes(file: Path, uses: Graph) -> Iterator[str]:
    for quoted, name in includes(file):
        header = Path(name) if name.startswith("bench/") else "src" / Path(name)
        if not quoted:
            if (LAYERS.get(layer_of(file) or file) == "runtime" and PLATFORM.match(name)
                    and file.name != PORTABILITY_LAYER):
                yield f"{file}: the runtime is portable C11 with msgpack-c, but includes {name}"
        elif not header.exists() or not may_include(file, header):
            yield f"{file}: includes {name}, which its folder does not show to this one"
        else:
            uses[file].add(header)


def add_symbols(sources: list[Path], build: Path, uses: Graph) -> None:
    objects = {str(build / source.with_suffix(".o")): source for source in sources}
    listing = subprocess.check_output(["nm", "-A", "-g", "-P", *objects], text=True)
    rows = [(objects[name], symbol, kind)
            for name, symbol, kind in re.findall(r"^(.*): (\S+) (\S)", listing, re.M)]
    homes = {symbol: source for source, symbol, kind in rows if kind != "U"}
    for source, symbol, kind in rows:
        if kind == "U" and symbol in homes:
            uses[source].add(homes[symbol])


def folder_graph(uses: Graph) -> Graph:
    """Inside each top folder: between the two folders at which the paths of two files part."""
    graph: Graph = defaultdict(set)
    for file, others in uses.items():
        for other in others:
            mine = [folder for folder in file.parents if folder not in other.parents]
            theirs = [folder for folder in other.parents if folder not in file.parents]
            if (mine or theirs) and layer_of(file) == layer_of(other):
                graph[mine[-1] if mine else file].add(theirs[-1] if theirs else other)
    return graph


def circles(graph: Graph) -> Iterator[str]:
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            yield "a circle: " + " -> ".join(map(str, circle))
            graph[circle[0]].remove(circle[1])


def problems(build: Path) -> Iterator[str]:
    for header in sorted(Path("include").rglob("*.h")):
        for _, name in includes(header):
            if not re.fullmatch(r"prefab/\w+\.h|std[a-z]+\.h", name):
                yield f"{header}: a public header includes {name}"
    files = sorted([*Path("src").rglob("*.[ch]"), *Path("bench").rglob("*.[ch]")])
    uses: Graph = defaultdict(set)
    for file in files:
        yield from check_includes(file, uses)
    # pip compiles the Python package, so BUILD_FOLDER has none of its objects.
    add_symbols([file for file in files if file.suffix == ".c"
                 and LAYERS.get(layer_of(file) or file, "python") != "python"], build, uses)
    rank = {folder: position for position, folder in enumerate([None, *LAYERS])}
    for file in files:
        if not layer_of(file):
            yield f"{file}: its folder is not in src/layers"
        for other in sorted(uses[file]):
            if rank[layer_of(other)] > rank[layer_of(file)]:
                yield f"{file}: uses {other}, which comes after it in src/layers"
    yield from circles(folder_graph(uses))
    yield from circles({file: {other for other in others if other.parent == file.parent
                               and not (file.parent == RECURSIVE and other.suffix == ".c")}
                        for file, others in uses.items()})


if __name__ == "__main__":
    found = list(problems(Path(sys.argv[1])))
    for problem in found:
        print("error:", problem)
    sys.exit(bool(found))
