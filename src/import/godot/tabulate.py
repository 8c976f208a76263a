"""Prints the table of one Godot version's classes, for classes_3.inc or classes_4.inc.

    godot3-server --doctool FOLDER && python3 tabulate.py 3 FOLDER >classes_3.inc
    python3 tabulate.py 4 godot-4-classes.tsv >classes_4.inc

The .tsv has the columns class, parent, property, type and default.
"""
import csv
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

SOURCES = {
    '3': 'what `godot3-server --doctool` of Godot 3.2.3 writes. MIT licence;\n'
         ' * credit: Juan Linietsky, Ariel Manzur and the Godot community.',
    '4': 'the class reference of Redot 4.4, a fork of Godot 4.4:\n'
         ' * https://github.com/Redot-Engine/redot-docs, folder `classes`, at commit\n'
         ' * f90f5a1117ab2fda25b0353e118797d3763a70b8. MIT licence; credit: the Redot community;\n'
         ' * Juan Linietsky, Ariel Manzur and the Godot community.',
}
# Properties that follow from others, so that their defaults would be wrong once those are set.
DERIVED = {
    'Node': 'multiplayer custom_multiplayer',
    'Resource': 'resource_path',
    'Node2D': 'rotation_degrees',
    'Node3D': 'position rotation scale',
    'Spatial': 'translation rotation_degrees scale gizmo',
    'CanvasLayer': 'rotation_degrees transform',
    'Control': 'position size rect_position rect_size',
    'Sprite': 'frame_coords', 'Sprite2D': 'frame_coords', 'Sprite3D': 'frame_coords',
    'PathFollow': 'unit_offset', 'PathFollow2D': 'unit_offset progress_ratio',
    'PathFollow3D': 'progress_ratio',
    'RigidBody': 'weight', 'RigidBody2D': 'weight', 'PhysicalBone': 'weight',
}
FORMS = {
    'Vector': 'Vector2 Vector3 Vector4 Color Rect2 Plane Quat Quaternion',
    'Floats': 'AABB Basis Transform Transform2D Transform3D PoolRealArray PackedFloat32Array',
    'Integers': 'Vector2i Vector3i Vector4i Rect2i PoolIntArray PoolByteArray PackedInt32Array '
                'PackedByteArray',
    'Strings': 'PoolStringArray PackedStringArray',
    'Vector2s': 'PoolVector2Array PackedVector2Array',
    'Vector3s': 'PoolVector3Array PackedVector3Array',
    'Vector4s': 'PoolColorArray PackedColorArray',
}
FORM_OF = {name: form for form, names in FORMS.items() for name in names.split()}
Row = tuple[str, str, str, str, str]


def read_reference(folder: Path) -> Iterator[Row]:
    for path in folder.rglob('*.xml'):
        root = ElementTree.parse(path).getroot()
        name, parent = root.get('name', ''), root.get('inherits', '')
        yield name, parent, '', '', ''
        for member in root.iter('member'):
            yield (name, parent, member.get('name', ''), member.get('type', ''),
                   member.get('default', ''))


def read_table(path: Path) -> Iterator[Row]:
    with open(path, encoding='utf-8', newline='') as table:
        for row in csv.DictReader(table, delimiter='\t', quoting=csv.QUOTE_NONE):
            yield row['class'], row['parent'], row['property'], row['type'], row['default']


def spell(kind: str, default: str, is_resource: bool) -> str | None:
    """The default in a form that tells its type too, or None if it is not known."""
    if is_resource or default == 'NodePath("")':
        return 'null'
    if kind == 'float' and re.fullmatch(r'-?\d+', default):
        return default + '.0'
    call = re.fullmatch(r'(\w+)\((.*)\)', default)
    if call and call[1] in FORM_OF:
        form, numbers = FORM_OF[call[1]], call[2].strip().replace(', ', ',')
        if form[-2:] in ('2s', '3s', '4s') and numbers:
            parts, size = numbers.split(','), int(form[-2])
            numbers = ','.join(f'Vector({",".join(parts[at:at + size])})'
                               for at in range(0, len(parts), size))
        return f'{form}({numbers})'
    if not default or re.search(r'\w\(', default):
        return None
    return re.sub(r'^([\[{])\s*([\]}])$', r'\1\2', default.lstrip('&'))


def quote(text: str) -> str:
    return '"' + text.replace('\\', '\\\\').replace('"', '\\"') + '",'


def main() -> None:
    version, source = sys.argv[1], Path(sys.argv[2])
    rows = sorted(read_reference(source) if source.is_dir() else read_table(source))
    parents = {row[0]: row[1] for row in rows}

    def line_of(name: str) -> list[str]:
        return [name, *line_of(parents[name])] if name in parents else []

    words = {name: [f'{name}:{parent}'] for name, parent in parents.items()
             if {'Node', 'Resource'} & set(line_of(name))
             and not re.match('Editor|VisualScript.', name)}
    for name, _, field, kind, default in rows:
        derived = ' '.join(DERIVED.get(each, '') for each in line_of(name)).split()
        value = spell(kind, default, 'Resource' in line_of(kind))
        if name in words and field and value and field not in derived:
            words[name].append(f'{field}={value}')
    print(f"/* Godot {version}'s classes, their parents and their defaults. Made by tabulate.py")
    print(f' * from {SOURCES[version]} */')
    for line, *fields in words.values():
        for field in fields:
            if len(quote(f'{line} {field}')) > 99:
                print(quote(line))
                line = ''
            line += ' ' + field
        print(quote(line))


if __name__ == '__main__':
    main()
