prefab: goblin
arguments: {temper: cross}
