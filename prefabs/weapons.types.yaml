Range:
  fields:
    min: f32
    max: {type: f32, default: 10}

Gun:
  fields:
    shot: {type: prefab, default: weapons/bullet}
    muzzle: ref
    range: Range
    reload_seconds: {type: f32, default: 0.2}
    rounds: {type: u16, default: 200}
    automatic: {type: bool, default: true}
    heat: {type: f32, transient: true}

Projectile:
  fields:
    damage: {type: i16, default: 5}
    sort: Damage
    lifetime: {type: f32, default: 2}
    owner: {type: ref, keep: true}
