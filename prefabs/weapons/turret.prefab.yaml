# A cannon on a mount, for ships and stations to nest.
name: Turret
components:
  Transform:
  Sprite: {texture: weapons/cannon.png, layer: 3}
  Gun: {muzzle: $muzzle, range.max: 30}
children:
  - name: Muzzle
    id: muzzle
    components:
      Transform: {position: [0, 0.6, 0]}
