# The carrier's shot. Change its colour or radius while the game runs, and those in flight follow.
prefab: weapons/bullet
name: Plasma
components:
  Motion: {velocity: [0, 5, 0]}
  Sprite: {color: [1, 0.3, 0.6, 1]}
  Collider: {radius: 0.16}
  Projectile: {damage: 2, sort: ion, lifetime: 12}
