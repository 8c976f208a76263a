type: Loot
