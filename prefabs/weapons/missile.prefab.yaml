name: Missile
aliases: [weapons/rocket]
components:
  Transform:
  Motion: {acceleration: [0, 30, 0], drag: 1.5}  # it settles at a speed of about 20
  Sprite: {texture: weapons/missile.png, layer: 1}
  Collider: {shape: box, size: [0.2, 0.8]}
  Projectile: {damage: 35, sort: heat, lifetime: 6}
  Thruster:
    force: 30
    gimbal: [0, 0, 0.0436, 0.999]  # five degrees off, so that it weaves
    flame: Trail:Sprite
children:
  - name: Trail
    components:
      Transform: {position: {y: -0.5}}
      Sprite: {texture: effects/flame.png}
      Emitter: {particles: 12, spread: [0.1, 0.4]}
