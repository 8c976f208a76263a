components:
  Transform:
children:
  - name: Glow
    components:
      Transform:
      Motion: {velocity: [0, 30, 0], drag: 0}
