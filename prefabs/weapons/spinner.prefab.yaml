# A turret that turns as it fires all around, which draws a spiral.
prefab: weapons/turret
name: Spinner
parameters:
  shots: {type: u16, default: 18, description: Shots in each ring., bind: Spread.shots}
  speed: {type: f32, default: 24, description: Degrees a second., bind: Spin.degrees_per_second}
components:
  Gun: {shot: weapons/plasma, muzzle: ., reload_seconds: 0.11}
  Spread:
  Spin:
