type: Item
base: blade
value: {layer: 3}
