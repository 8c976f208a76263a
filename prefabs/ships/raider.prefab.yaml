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
  Pilot: {faction: pirates, morale: -10, main_gun: Launcher}
  Loot:
    credits: 250
    drops: {world/power_up: 0.1}
children:
  - name: Launcher
    components:
      Transform: {position: [0, 1, 0]}
      Sprite: {texture: weapons/launcher.png, layer: 3}
      Gun:
        shot: weapons/missile
        muzzle: .
        range: {min: 4, max: 45}
        reload_seconds: 3
        rounds: 8
        automatic: false
