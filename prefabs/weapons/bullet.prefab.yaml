name: Bullet
components:
  Transform:
  Motion: {velocity: [0, 40, 0]}
  Sprite: {texture: weapons/bullet.png, layer: 1}
  Collider: {radius: 0.1}
  Projectile:
