# Types that are declared before their parts, with names and defaults that C makes difficult.
Outer:
  renamed_from: [Old, Older]
  fields:
    Inner: {type: Inner, default: {level: 7}}
    grid: {type: "array<array<Inner, 2>, 3>"}
    Mood: {type: Mood, default: "not calm"}
    nothing: Empty
    nothings: array<Empty, 4>
    Outer: {type: i32, default: -5, renamed_from: [hp, "h\"p"]}
    place: {type: Transform, default: {position.x: 2}}
    body: Collider
    shape: {type: ColliderShape, default: box}
    names: {type: list<string>, default: [a, b]}
    both: {type: ref, keep: true, transient: true}
    part: {type: component_ref, state: true}
    handles: array<pointer, 2>
    extra: any
    odd: list<a*/b??/>
    next: shared<Outer>
    later: list<shared<Numbers>>
Inner:
  description: A part.
  fields:
    level: {type: u8, default: 3, min: 1, max: 40.5, description: "a */ b /* c ??/\n\u202E é\\"}
    turn: quat
    label: {type: string, default: "q\"\\ ??/ \n é1 */"}
Mood:
  enum:
    - {name: calm, value: 4}
    - {name: not calm, value: -2147483648, renamed_from: angry}
    - {name: not_calm, value: 2147483647}
Mood_calm:
Empty:
Hollow: {fields: {inside: Empty}}
a*/b??/: {fields: {x: i8}}
Numbers:
  fields:
    low: {type: i64, default: -9223372036854775808}
    high: {type: u64, default: 18446744073709551615}
    small: {type: i8, default: -128}
    zero: {type: f32, default: -0.0}
    tiny: {type: f32, default: 1e-45}
    nine: {type: f32, default: 1.00000012}
    third: {type: f64, default: 0.3333333333333333}
    wide: {type: vec3, default: [.inf, -.inf, .nan]}
    some: {type: "array<u16, 5>", default: [0, 9, 0, 0, 0]}
    flag: {type: bool, default: true}
class:
  fields:
    int: i32
    int_: i32
    new: i32
    a b: i32
    a-b: i32
    a_b: i32
    2d: i32
    _Bool: i32
    __x: i32
    pf_vec3: vec3
    uint8_t: u8
    delta_t: u8
    INT32_MAX: i32
    "NULL": i32
    linux: i32
    PREFAB_TYPES_H: i32
    速度: i32
    "?": i32
prefab_types: {fields: {x: i8}}
exit: {fields: {x: i8}}
