prefab: weapons/bullet
name: Tracer
components:
  Sprite: {color: [0.4, 1, 1, 1], layer: 2}
  Collider: {shape: box, size: [0.16, 0.9]}
