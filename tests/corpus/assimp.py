"""Compares the global transform of each glTF node with what Assimp makes of it.

Each node gets a mesh of its origin and axes, which `assimp export` places in an OBJ file. The nodes
are those of the .gltf files in CORPUS, and of a seeded hierarchy that is full of mirrors.
"""
import argparse
import base64
import json
import math
import random
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

Vector = list[float]
CORNERS = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 0), (0, 1, 0), (0, 0, 1)]
PLACEMENT = ('children', 'matrix', 'translation', 'rotation', 'scale')


def dot(a: Vector, b: Vector) -> float:
    return sum(x * y for x, y in zip(a, b))


def cross(a: Vector, b: Vector) -> Vector:
    return [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]


def axes_of(rotation: Vector, scale: Vector) -> list[Vector]:
    axes = []
    for axis in range(3):
        unit = [scale[axis] * (i == axis) for i in range(3)]
        twice = [2 * part for part in cross(rotation[:3], unit)]
        axes.append([u + rotation[3] * t + c
                     for u, t, c in zip(unit, twice, cross(rotation[:3], twice))])
    return axes


def mirrored_nodes() -> list[Any]:
    """Chains of four, as matrices or not, of which only the last is scaled unevenly."""
    chance = random.Random(1)
    nodes = []
    for index in range(400):
        last = index % 4 == 3
        turn = [chance.gauss(0, 1) for _ in range(4)]
        rotation = [part / math.hypot(*turn) for part in turn]
        scale = [chance.choice((-1, 1)) * (chance.uniform(0.5, 2) if last else 1.5) for _ in 'xyz']
        origin = [chance.uniform(-3, 3) for _ in 'xyz']
        node: dict[str, Any] = {'translation': origin, 'rotation': rotation, 'scale': scale}
        if chance.random() < 0.5:
            columns = [part for axis in axes_of(rotation, scale) for part in (*axis, 0)]
            node = {'matrix': [*columns, *origin, 1]}
        nodes.append(node if last else {**node, 'children': [index + 1]})
    return nodes


def model_of(nodes: list[Any], roots: list[int]) -> Any:
    data = b''.join(struct.pack('<3f', *corner) for corner in CORNERS)
    return {
        'asset': {'version': '2.0'}, 'scene': 0, 'scenes': [{'nodes': roots}],
        'nodes': [{'name': f'n{index}', 'mesh': index,
                   **{key: node[key] for key in PLACEMENT if key in node}}
                  for index, node in enumerate(nodes)],
        'meshes': [{'name': f'n{index}', 'primitives': [{'attributes': {'POSITION': 0}}]}
                   for index in range(len(nodes))],
        'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 6, 'type': 'VEC3',
                       'min': [0, 0, 0], 'max': [1, 1, 1]}],
        'bufferViews': [{'buffer': 0, 'byteLength': len(data)}],
        'buffers': [{'byteLength': len(data), 'uri': 'data:application/octet-stream;base64,' +
                     base64.b64encode(data).decode()}]}


def run(*words: object) -> bytes:
    return subprocess.check_output(list(map(str, words)), timeout=120)


def assimp_frames(model: Path) -> dict[str, list[Vector]]:
    """Each node's origin and axes."""
    run('assimp', 'export', model, model.with_suffix('.obj'))
    points: list[Vector] = []
    corners: dict[str, list[Vector]] = {}
    for line in model.with_suffix('.obj').read_text().splitlines():
        kind, *words = line.split() or ['']
        if kind == 'v':
            points.append(list(map(float, words)))
        elif kind == 'g':
            group = corners[words[0]] = []
        elif kind == 'f':
            group += [points[int(word.split('/')[0]) - 1] for word in words]
    return {name: [at[0], *([p - o for p, o in zip(at[i], at[0])] for i in (1, 2, 5))]
            for name, at in corners.items()}


def judge(theirs: list[Vector], ours: Any) -> str:
    """A Transform cannot hold a shear, so there only its position counts."""
    origin, *axes = theirs
    slack = 1e-4 * max(math.hypot(*axis) for axis in axes) + 1e-6 * math.hypot(*origin)
    sheared = any(abs(dot(a, b)) > slack * (math.hypot(*a) + math.hypot(*b))
                  for a, b in zip(axes, axes[1:] + axes))
    found = [ours['position'], *([] if sheared else axes_of(ours['rotation'], ours['scale']))]
    if not all(math.dist(a, b) <= slack for a, b in zip(found, theirs)):
        return 'differ'
    mirrored = dot(cross(axes[0], axes[1]), axes[2]) < 0
    return 'sheared' if sheared else 'mirrored' if mirrored else 'plain'


def compare(command: str, label: str, nodes: list[Any], work: Path) -> Counter[str]:
    children = {child for node in nodes for child in node.get('children', [])}
    roots = [index for index in range(len(nodes)) if index not in children]
    (work / 'model.gltf').write_text(json.dumps(model_of(nodes, roots)))
    frames = assimp_frames(work / 'model.gltf')
    run(command, 'import', work / 'model.gltf', '-o', work / 'store')

    def call(method: str, *words: str) -> Any:
        return json.loads(run(command, 'call', '--socket', work / 's', method,
                              *map(json.dumps, words)))

    counts: Counter[str] = Counter()
    with subprocess.Popen([command, 'serve', '--store', work / 'store', '--socket', work / 's'],
                          stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout and server.stdout.readline()
            root = call('instantiate', 'model')[0]
            waiting = [(root, index) for index in roots]
            for parent, index in waiting:
                handle = call('find', parent, f'n{index}')
                waiting += [(handle, child) for child in nodes[index].get('children', [])]
                verdict = judge(frames[f'n{index}'], call('global_transform', handle))
                counts[verdict] += 1
                if verdict == 'differ':
                    print(f'FAILED {label}: node {index}')
        finally:
            server.terminate()
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('command', help='the prefab command')
    parser.add_argument('corpus', type=Path)
    asked = parser.parse_args()
    files = {str(path): json.loads(path.read_bytes()).get('nodes')
             for path in sorted(asked.corpus.rglob('*.gltf'))}
    failed = False
    for title, models in (('corpus', files), ('seeded', {'seeded': mirrored_nodes()})):
        counts: Counter[str] = Counter()
        for label, nodes in models.items():
            if nodes:
                with tempfile.TemporaryDirectory() as work:
                    counts += compare(asked.command, label, nodes, Path(work))
        print(f'{title}: {counts.total()} nodes: {counts["differ"]} differ; of the rest',
              f'{counts["mirrored"]} are mirrored and {counts["sheared"]} sheared')
        failed = failed or counts['differ'] > 0 or not counts
    return 1 if failed else 0


if __name__ == '__main__':
    sys.exit(main())
