# A slow pirate with one launcher. It starts facing down the screen.
name: Raider
components:
  Transform: {rotation: [0, 0, 1, 0]}
  Motion: {velocity: [0, -3, 0]}
  Sprite: {texture: ships/raider.png, layer: 2}
  Collider: {shape: box, size: [2, 2.5]}
  Hull:
    health: 60
    armor: [20, 4, 0, 4]
    resist: {kinetic: 0.3, ion: -0.5}
  Pilot: {faction: pirates, morale: -10, main_gun: $launcher}
  Loot:
    credits: 250
    drops: {world/power_up: 0.1}
children:
  - id: launcher
    prefab: weapons/launcher
    components:
      Transform: {position: [0, 1, 0]}
  - id: engine
    prefab: ships/engine
    components:
      Thruster: {force: 8}
