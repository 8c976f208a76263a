name: Asteroid
components:
  Transform: {scale: [2, 2, 1]}
  Motion: {velocity: [0.5, -1, 0]}
  Sprite: {texture: world/asteroid.png}
  Collider: {radius: 0.9}
  Hull: {health: 25, resist.heat: 0.9}
  Loot: {credits: 10}
