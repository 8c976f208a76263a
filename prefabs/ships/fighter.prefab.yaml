# The player's ship.
name: Fighter
aliases: [fighter]
components:
  Transform:
  Motion: {acceleration: [0, 20, 0], drag: 0.4}
  Sprite: {texture: ships/fighter.png, layer: 2}
  Collider:
    shape: polygon
    points: [[0, 1.2], [-1, -0.8], [1, -0.8]]
  Player:
  Hull:
    armor: [12, 6, 2, 6]
    resist: {heat: 0.25}
  Pilot:
    callsign: Kestrel
    faction: alliance
    morale: 20
    main_gun: $left
    gun_groups:
      primary: [$left, $right]
    items: [flare, flare]
children:
  - name: Left
    id: left
    prefab: weapons/turret
    components:
      Transform: {position: [-0.8, 0.1, 0]}
  - name: Right
    id: right
    prefab: weapons/turret
    components:
      Transform: {position: [0.8, 0.1, 0]}
  - id: engine
    prefab: ships/engine
  - name: Shield
    id: shield
    active: false  # until a power-up is collected
    components:
      Transform:
      Sprite: {texture: effects/shield.png, color.w: 0.5, layer: 4}
      Collider: {radius: 1.6}
