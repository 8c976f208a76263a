# The pirates' champion flies a stolen fighter, with a launcher where its right cannon was.
prefab: ships/fighter
name: Ace
remove_components: [Player]
components:
  Sprite: {color: [1, 0.4, 0.4, 1]}
  Hull: {health: 150, resist.ion: 0.5}
  Pilot:
    callsign: Magpie
    faction: pirates
    gun_groups: {primary: [$left], missiles: [$right]}
    items.append: [chaff]
  Loot: {credits: 2000}
overrides:
  $right:
    prefab: weapons/launcher
    components:
      Transform: {position: [0.8, -0.2, 0]}
  $engine/$flame:
    components:
      Sprite: {color: [0.4, 0.6, 1, 1]}
  $shield: {remove: true}
children:
  - name: Tail
    id: tail
    prefab: weapons/turret
    before: $engine
    components:
      Transform: {position: [0, -0.5, 0], rotation: [0, 0, 1, 0]}
