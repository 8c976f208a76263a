name: Drone
parameters:
  tint: {type: vec4, default: [1, 0.7, 0.2, 1], bind: Sprite.color}
  shots: {type: u16, default: 64, bind: "$gun:shots"}
components:
  Transform:
  Sprite: {texture: ships/drone.png, layer: 2}
  Collider:
    shape: polygon
    radius: 1.4  # the game tests hits against this, whatever the shape
    points: [[0, -1.8], [0.6, -0.4], [1.7, 0.8], [0, 1.1], [-1.7, 0.8], [-0.6, -0.4]]
  Hull: {health: 200}
  Explosive:
children:
  - id: gun
    prefab: weapons/spinner
    components:
      Gun: {shot: weapons/ember, reload_seconds: 0.9}
