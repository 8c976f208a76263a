prefab: weapons/plasma
name: Ember
components:
  Motion: {velocity: [0, 7, 0]}
  Sprite: {color: [1, 0.7, 0.2, 1]}
  Collider: {radius: 0.12}
  Projectile: {sort: heat}
