# A turret that turns as it fires all around, which draws a spiral.
prefab: weapons/turret
name: Spinner
components:
  Gun: {shot: weapons/plasma, muzzle: ., reload_seconds: 0.11}
  Spread: {shots: 18}
  Spin: {degrees_per_second: 24}
