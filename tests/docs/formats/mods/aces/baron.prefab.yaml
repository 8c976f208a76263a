prefab: ships/ace
name: Baron
