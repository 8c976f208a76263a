name: Carrier
components:
  Transform:
  Sprite: {texture: ships/carrier.png, color: [0.75, 0.5, 1, 1], layer: 2}
  Collider:
    shape: polygon
    radius: 3
    points: [[0, -3.6], [1.4, -1.6], [2.8, -1.5], [5.4, -2.4], [4.6, 1], [2, 2], [0, 3],
             [-2, 2], [-4.6, 1], [-5.4, -2.4], [-2.8, -1.5], [-1.4, -1.6]]
  Hull: {health: 2500}
  Explosive: {blast: blasts/large}
children:
  - name: Core
    prefab: weapons/spinner
    components:
      Sprite: {color: [1, 0.3, 0.6, 1]}
      Collider: {radius: 1.1}
  - name: Counter
    prefab: weapons/spinner
    arguments: {speed: -24}
