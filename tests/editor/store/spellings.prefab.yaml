name: 1.10
renamed_from: [old]
active: "Yes"
components:
  Größe/2 ~:
  Outfit: &kit
    flag: OFF
    small: "0xFF"
    large: -9223372036854775808
    hp: "009"
    mass: -.inf
    tint: {y: 0.5}
    mood: cross
    label: null
    shot: 1942
    item: blade
    bag: [items/sword, null, ""]
    loot:
    to: .
    part: .:Kit
    span:
    spans: [{low: 1e-3, top: .nan}, ~]
    pair: [1e3, 2.0]
    resist: [[fire, 0.5]]
    moods: {calm: 0o17, cross: 1}
    extra: {a: [1, {$ref: .}]}
    cache: 7
    voice: 1
    a.b (c): [1, 2]
children:
  -
  - components:
      Kit:
        <<: *kit
        mood: !!int 7
        part: [., Kit]
        mass: infinity
        moods: {10: 1}
        shot: orc
  - components:
      Kit:
        mood: 10
        tint.x: 1
        span.peak: 2
        spans.resize: 2
        spans.0.low: 1
        spans.1: {high: 1}
        spans.append: [{low: 1}]
        pair.1: 3
        resist.ice\.cold: 0.5
        resist.resize: 1
        resist.remove: [fire]
        moods.angry: 2
        extra: {a: [1]}
        extra.a.0: text
        cache.low: 1
        a\.b (c).x: 1
  - prefab: orc
    id: 7
    arguments: {level: "3"}
    remove_components: Outfit
    overrides:
      $arm: {name: Hand, active: no, remove_components: [Sprite], children: [{name: Ring}]}
      Leg: {remove: true}
    children:
      - {name: Hat, before: Arm}
  - prefab: chief
    arguments:
    overrides:
      Leg: {prefab: goblin, arguments: {level: 1}, before: Arm}
      Arm:
