aliases: [orc]
parameters:
  level: {type: i32, default: 2, description: How tough it is., bind: Kit.health}
  temper: {type: Mood, bind: [Kit.mood]}
components: {Kit: }
children:
  - {name: Arm, id: arm, components: {Sprite: }}
  - {name: Leg}
