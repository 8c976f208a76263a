# A turret that turns as it fires all around, which draws a spiral.
prefab: weapons/turret
name: Spinner
components:
  Gun: {shot: weapons/plasma, muzzle: ., reload_seconds: 0.06}
  Spread: {shots: 12}
  Spin: {degrees_per_second: 35}
