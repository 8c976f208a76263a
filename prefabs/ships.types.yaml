# Who flies a ship, and what keeps it flying.
Faction:
  enum: [neutral, alliance, pirates]

Damage:
  enum:
    - kinetic
    - {name: heat, renamed_from: fire}
    - ion

Hull:
  description: What a ship can take.
  fields:
    health: {type: i32, default: 100, renamed_from: hp, description: It is destroyed at 0.}
    armor: array<u8, 4>                   # front, right, back, left
    resist: map<Damage, f32>              # the share of each sort of damage that is absorbed
    wreck: {type: prefab, default: effects/explosion}
    last_hit_by: {type: ref, transient: true}

Pilot:
  fields:
    callsign: string
    faction: Faction
    morale: {type: i8, min: -100, max: 100}
    main_gun: ref
    gun_groups: map<string, list<ref>>
    items: list<string>
    leader: {type: ref, keep: true}       # set by the game; a clone follows the same leader
    target: {type: ref, transient: true}  # a clone picks its own

Thruster:
  fields:
    force: {type: f32, default: 20}
    gimbal: quat
    flame: component_ref                  # the Sprite to stretch with the throttle
    voice: pointer                        # the game's handle to the engine's sound

Blast:
  description: What flies apart when a ship is destroyed.
  fields:
    debris: prefab
    pieces: {type: u16, default: 16, min: 1, max: 1000}

Explosive:
  fields:
    blast: {type: shared<Blast>, default: blasts/small}
