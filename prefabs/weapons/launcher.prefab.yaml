# A turret that fires missiles.
prefab: weapons/turret
name: Launcher
components:
  Sprite: {texture: weapons/launcher.png}
  Gun:
    shot: weapons/missile
    range: {min: 4, max: 45}
    reload_seconds: 3
    rounds: 8
    automatic: false
