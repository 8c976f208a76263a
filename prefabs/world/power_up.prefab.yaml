name: Power-up
components:
  Transform:
  Motion: {velocity: [0, -4, 0], drag: 1}  # it drifts 4 units and stops
  Sprite: {texture: world/power_up.png, layer: 1}
  Collider: {radius: 0.5}
  Script:
    file: scripts/grant.lua
    settings: {activate: shield, seconds: 8.0, stacks: false}
