Kit:
  description: One field of each kind.
  renamed_from: Outfit
  fields:
    flag: bool
    small: u8
    large: i64
    health: {type: i32, default: 5, min: 1, max: 9, renamed_from: hp, description: Hit points.}
    mass: f32
    tint: {type: vec3, min: 0, max: 1}
    mood: {type: Mood, default: calm, description: How it feels.}
    label: string
    shot: prefab
    item: shared<Item>
    bag: list<shared<Item>>
    loot: shared<Loot>
    to: {type: ref, keep: false, state: yes}
    part: component_ref
    span: Span
    spans: list<Span>
    pair: array<i16, 2>
    resist: {type: "map<string, f32>", max: 1}
    moods: map<Mood, i32>
    extra: any
    cache: {type: Span, transient: true}
    voice: pointer
    a.b (c): vec2
Span:
  fields: {low: f32, high: {type: f32, renamed_from: [top, peak]}}
Mood:
  enum:
    - calm
    - {name: angry, value: 10, renamed_from: cross, description: Attacks on sight.}
Layer:
  enum: {ground: 1, air: {value: 2, description: Flies.}, 3: 3, true: 8, under: }
Item:
  fields: {damage: i32, layer: Layer, upgrade: shared<Item>}
Loot:
Größe/2 ~:
