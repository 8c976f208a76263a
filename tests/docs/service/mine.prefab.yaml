name: Mine
