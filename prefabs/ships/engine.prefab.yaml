name: Engine
components:
  Transform: {position: [0, -0.8, 0]}
  Thruster: {flame: $flame:Sprite}
children:
  - name: Flame
    id: flame
    components:
      Transform: {position: [0, -0.4, 0]}
      Sprite: {texture: effects/flame.png, color: [1, 0.7, 0.3, 1], layer: 1}
