type: Item
aliases: blade
value: {damage: 5, layer: true, upgrade: items/axe}
