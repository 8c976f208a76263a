prefab: weapons/bullet
name: Spark
components:
  Motion: {velocity: [0, 25, 0], drag: 4}
  Sprite: {color: [1, 1, 0.8, 1], layer: 5}
  Projectile: {damage: 0, lifetime: 0.6}
