# The level that the example game plays. The view is 64 units wide and 36 high.
name: Siege
children:
  - id: player
    prefab: ships/fighter
    components:
      Transform: {position: [0, -13, 0], scale: [1.3, 1.3, 1]}
      Motion: {drag: 12}
      Explosive:
      Sprite: {color: [0.4, 1, 1, 1]}
      Collider: {radius: 0.25}
    overrides:
      $left:
        components:
          Gun: {shot: weapons/tracer, reload_seconds: 0.07}
      $right:
        components:
          Gun: {shot: weapons/tracer, reload_seconds: 0.07}
  - prefab: ships/carrier
    components:
      Transform: {position: [0, 6, 0]}
  - name: West
    prefab: ships/drone
    components:
      Transform: {position: [-21, 9, 0]}
  - name: East
    prefab: ships/drone
    arguments: {tint: [1, 0.5, 0.2, 1]}
    components:
      Transform: {position: [21, 9, 0]}
