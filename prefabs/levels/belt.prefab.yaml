# The first level. The game spawns each wave's ships at its beacon.
name: Belt
components:
  Transform:
  Level:
    title: The Outer Belt
    seed: 0x9E3779B97F4A7C15
    waves:
      - {ship: world/asteroid, count: 12, at: $north}
      - {ship: ships/raider, count: 2, at: $east}
      - {ship: ships/raider, count: 5, at: $west}
      - {ship: ships/ace, at: $north}
    patrols:
      $north: [$east, $west]
      $east: [$north]
      $west: [$north]
  Script:
    file: scripts/escort.lua
    settings:
      protect: {$ref: Planet/Station}
      time_limit: 300
      briefing: [Hold the station., Reinforcements are five minutes out.]
children:
  - name: Planet
    components:
      Transform: {position: [0, -40, 0]}
      Sprite: {texture: world/planet.png, layer: -1}
    children:
      - name: Station
        components:
          Transform: {position: [0, 25, 0]}
          Sprite: {texture: world/station.png}
          Collider: {radius: 4}
          Hull: {health: 2000}
          Orbit: {around: .., radius: 25}
        children:
          - name: Battery
            prefab: weapons/turret
            components:
              Gun: {range.max: 60}
            overrides:
              $muzzle:
                components:
                  Transform: {position.y: 2}
  - name: Beacons
    children:
      - {name: North, id: north, components: {Transform: {position: [0, 60, 0]}}}
      - {name: East, id: east, components: {Transform: {position: [45, 30, 0]}}}
      - {name: West, id: west, components: {Transform: {position: [-45, 30, 0]}}}
