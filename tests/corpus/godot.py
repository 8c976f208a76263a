"""Compares imported Godot 3 projects with what godot3-server makes of them.

Usage: godot.py COMMAND FOLDER. Every project below the folder, and a made-up one, is compared node
by node: global transforms, properties, groups and connections. The exit status is 1 if a
difference has no reason.
"""
import json
import math
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Matrix = list[list[float]]  # three rows of four
IDENTITY = [[1.0, 0, 0, 0], [0, 1.0, 0, 0], [0, 0, 1.0, 0]]
EXPLAINED = {
    'AudioStreamPlayer.bus': 'the engine is not given the layout of the buses',
    'Particles2D.emitting': 'the server has no particles',
}


def run(*words: object) -> bytes:
    return subprocess.run(list(map(str, words)), capture_output=True, check=True,
                          timeout=60).stdout


def ask_engine(project: Path, work: Path) -> Any:
    """The engine refuses a scene whose assets are absent, so it gets a copy that names none."""
    shutil.copytree(project, work, copy_function=shutil.copyfile)
    for folder in [work, *work.rglob('*/')]:
        folder.chmod(0o755)
    scenes = sorted(work.rglob('*.tscn'))
    for scene in scenes:
        text = scene.read_text(encoding='utf-8')
        for line, path, number in re.findall(r'(\[ext_resource path="res://(.*?)".* id=(\d+)\])',
                                             text):
            if not (work / path).exists():
                text = re.sub(rf'ExtResource\( {number} \)', 'null', text.replace(line, ''))
        scene.write_text(text, encoding='utf-8')
    sizes = re.findall(r'^window/size/(?:width|height)=.*\n', (work / 'project.godot').read_text(),
                       re.M)
    (work / 'project.godot').write_text('config_version=4\n[display]\n' + ''.join(sizes))
    (work / 'scenes.json').write_text(json.dumps([str(s.relative_to(work)) for s in scenes]))
    shutil.copy(Path(__file__).with_name('godot_probe.gd'), work)
    run('godot3-server', '--path', work, '-s', 'godot_probe.gd')
    text = (work / 'nodes.json').read_text(encoding='utf-8')
    return json.loads(re.sub(r'(?<=[:,\[])(-?)inf\b', r'\1Infinity', text), strict=False)


def compose(parent: Matrix, transform: Any) -> Matrix:
    x, y, z, w = transform['rotation']
    turn = [[1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)]]
    local = [[a * b for a, b in zip(row, transform['scale'])] + [offset]
             for row, offset in zip(turn, transform['position'])] + [[0, 0, 0, 1]]
    return [[sum(row[i] * local[i][column] for i in range(4)) for column in range(4)]
            for row in parent]


def walk(node: Any, path: str, parent: Matrix) -> Iterator[tuple[str, Any, list[float]]]:
    matrix = compose(parent, node['components']['Transform'])
    yield path, node['components'], [n for row in matrix for n in row[:3]] + [r[3] for r in matrix]
    for child in node['children']:
        yield from walk(child, f'{path}/{child["name"]}'.removeprefix('./'), matrix)


def agree(ours: Any, theirs: Any, margin: float = 1e-5) -> bool:
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(agree(*pair, margin) for pair in zip(ours, theirs))
    if isinstance(ours, (int, float)) and isinstance(theirs, (int, float)):
        return math.isclose(ours, theirs, rel_tol=1e-5, abs_tol=margin)
    return bool(ours == theirs)


def reason_for_place(nodes: Any, path: str) -> str | None:
    line = [nodes[str(each)] for each in (Path(path), *Path(path).parents)]
    if any(node.get('contained') for node in line):
        return 'a container lays it out'
    if any(node.get('scrolls') for node in line):
        return 'a camera scrolls its ParallaxLayer'
    return None


def compare(nodes: Any, root: Any) -> Iterator[tuple[str, str | None]]:
    """An outcome for each comparison, and the details of one that has no reason."""
    imported = {path: rest for path, *rest in walk(root, '.', IDENTITY)}
    for path, node in nodes.items():
        if path not in imported:
            yield 'nodes: missing', path
            continue
        yield 'nodes: agree', None
        components, matrix = imported[path]
        if 'global' in node and agree(matrix, node['global'], 2e-3):
            yield 'global transforms: agree', None
        elif 'global' in node:
            reason = reason_for_place(nodes, path)
            yield (f'global transforms: differ, as {reason or "?"}',
                   None if reason else f'{path}: {matrix}, not {node["global"]}')
        signals = components.get('Connections', {}).get('signals', [])
        for each in signals:
            if each['signal'] not in node['known_signals']:
                yield 'connections: the engine drops them, as their script is absent', None
        signals = [each for each in signals if each['signal'] in node['known_signals']]
        ours = (sorted(components.get('Groups', {}).get('names', [])),
                sorted([each['signal'], each['method'], each['flags']] for each in signals))
        theirs = (sorted(name for name in node['groups'] if not name.endswith('_internal')),
                  sorted(node['signals']))
        if ours != theirs:
            yield 'groups and connections: differ', f'{path}: {ours}, not {theirs}'
        elif any(ours):
            yield 'groups and connections: agree', None
        fields = components.get(node['class'] + '_v3')
        if fields is None:
            yield 'classes: differ', f'{path}: {list(components)}, not {node["class"]}'
            continue
        fields = {**fields['other_properties'], **fields['script_variables'], **fields}
        for name, value in node['properties'].items():
            if value is None:
                continue
            if name not in fields:
                yield 'properties: absent, as they are derived or not in the table', None
            elif agree(fields[name], value):
                yield 'properties: agree', None
            elif node['contained'] and name.startswith('margin_'):
                yield 'properties: differ, as a container sets them', None
            elif reason := EXPLAINED.get(f'{node["class"]}.{name}'):
                yield f'properties: differ, as {reason}', None
            else:
                yield ('properties: differ',
                       f'{path}: {node["class"]}.{name} is {fields[name]!r:.50}, not {value!r:.50}')


def make_up(project: Path) -> Path:
    """Scenes with what real ones seldom have: breaks below turns and mirrors, pivots, scripts."""
    chance = random.Random(1)
    project.mkdir()
    (project / 'project.godot').write_text('[display]\nwindow/size/width=640\n')
    (project / 'base.gd').write_text('extends Node\nexport var speed := 2.5 # why\n'
                                     'export(int, 0, 9) var lives = 3\nexport var far: int\n')
    (project / 'own.gd').write_text('extends "base.gd"\nexport var tint = Color(1, 0, 0)\n'
                                    "export(String) var title = 'a#b'\n")

    def settings(kind: str) -> str:
        x, y, turn = (chance.randint(-90, 90) for _ in range(3))
        size = chance.choice((1, 2, 0.5))
        scale = f'Vector2( {size}, {size * chance.choice((1, -1))} )'
        plane = f'Vector2( {x}, {y} )\nrotation = {turn / 30}\nscale = {scale}\n'
        return {
            'Node': f'script = ExtResource( 9 )\nlives = {x}\n',
            'Node2D': f'position = {plane}',
            'CanvasLayer': f'offset = {plane}',
            'Spatial': f'transform = Transform( 0, 0, {size}, {size}, 0, 0, 0, {size}, 0, '
                       f'{x}, {y}, {turn} )\n',
            'Control': f'anchor_left = {chance.choice((0, 0.5))}\nanchor_right = 1.0\n'
                       f'anchor_bottom = 0.5\nmargin_left = {x}\nmargin_top = {y}\n'
                       f'grow_horizontal = {x % 3}\ngrow_vertical = {y % 3}\n'
                       f'rect_min_size = Vector2( 200, 150 )\nrect_rotation = {turn}\n'
                       f'rect_scale = {scale}\nrect_pivot_offset = Vector2( {y}, 7 )\n',
        }[kind]

    kinds = ['Node', 'Node2D', 'CanvasLayer', 'Spatial', 'Control', 'Control']
    made: list[dict[str, str]] = []  # each scene's classes, by path
    for number in range(24):
        text = '[gd_scene format=2]\n[ext_resource path="res://own.gd" type="Script" id=9]\n'
        inner = chance.randrange(number) if number > 5 else None
        if inner is not None:
            text += f'[ext_resource path="res://s{inner}.tscn" type="PackedScene" id=1]\n'
        nodes: dict[str, str] = {}
        for index in range(7):
            name, parent = f'N{number}_{index}', chance.choice(list(nodes) or [''])
            path = Path(parent, name) if parent else Path()
            heading = f'[node name="{name}"' + (f' parent="{parent}"' if parent else '')
            if inner is not None and index == number % 3 * 2:
                nodes.update({str(path / each): kind for each, kind in made[inner].items()})
                text += f'{heading} instance=ExtResource( 1 )]\n'
            else:
                nodes[str(path)] = chance.choice(kinds)
                text += f'{heading} type="{nodes[str(path)]}"]\n'
            text += settings(nodes[str(path)])
        made.append(nodes)
        (project / f's{number}.tscn').write_text(text)
    return project


def check(command: str, projects: list[Path]) -> bool:
    counts: Counter[str] = Counter()
    faults = 0
    for project in projects:
        scenes = sorted(project.rglob('*.tscn'))
        if not scenes or not all(b'format=2' in scene.read_bytes()[:80] for scene in scenes):
            continue
        with tempfile.TemporaryDirectory() as work:
            loaded = ask_engine(project, Path(work, 'project'))
            run(command, 'import', project, '-o', Path(work, 'store'))
            counts['scenes: compared'] += len(loaded)
            counts['scenes: the engine cannot load them'] += len(scenes) - len(loaded)
            for scene, nodes in loaded.items():
                spawned = run(command, 'spawn', '--store', Path(work, 'store'), '--json', '--',
                              scene.removesuffix('.tscn'))
                for outcome, fault in compare(nodes, json.loads(spawned)[0]):
                    counts[outcome] += 1
                    if fault:
                        faults += 1
                        print(f'FAILED {project.name}/{scene}: {fault}')
    for outcome, count in sorted(counts.items()):
        print(f'{count:8} {outcome}')
    return faults == 0 and counts['nodes: agree'] > 0


def main() -> int:
    command, corpus = sys.argv[1], Path(sys.argv[2])
    print(f'{corpus}:')
    real = check(command, sorted(path.parent for path in corpus.rglob('project.godot')))
    print('The made-up project:')
    with tempfile.TemporaryDirectory() as work:
        return 0 if check(command, [make_up(Path(work, 'made-up'))]) and real else 1


if __name__ == '__main__':
    sys.exit(main())
