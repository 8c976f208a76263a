name: Explosion
components:
  Transform:
  Sprite: {texture: effects/flash.png, layer: 5}
  Emitter: {particles: 120, spread: [6, 6], fade_to: [0.3, 0.1, 0, 0]}
