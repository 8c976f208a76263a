# A marker with no fields: the game looks for the one object that has it.
Player:

Loot:
  fields:
    credits: i64
    drops: map<prefab, f32>  # the chance of each

Orbit:
  fields:
    around: ref
    radius: f64
    axis: {type: vec3, default: [0, 0, 1]}

Emitter:
  fields:
    particles: {type: u32, default: 32}
    spread: vec2
    fade_to: vec4

Wave:
  fields:
    ship: prefab
    count: {type: u8, default: 1}
    at: ref

Level:
  fields:
    title: string
    seed: u64
    waves: list<Wave>
    patrols: map<ref, list<ref>>  # each beacon, and those that a patrol may fly to next

Script:
  fields:
    file: string
    settings: any  # whatever the script wants to be told
