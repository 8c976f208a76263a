# Writes what Godot 3 makes of the scenes in scenes.json to nodes.json; see godot.py.
extends SceneTree


func plain(value):
	match typeof(value):
		TYPE_BOOL, TYPE_INT, TYPE_REAL, TYPE_STRING:
			return value
		TYPE_VECTOR2:
			return [value.x, value.y]
		TYPE_VECTOR3:
			return [value.x, value.y, value.z]
		TYPE_COLOR:
			return [value.r, value.g, value.b, value.a]
		TYPE_RECT2:
			return plain(value.position) + plain(value.size)
		TYPE_TRANSFORM2D:
			return plain(value.x) + plain(value.y) + plain(value.origin)
		TYPE_TRANSFORM:
			var rows = value.basis.transposed()
			return plain(rows.x) + plain(rows.y) + plain(rows.z) + plain(value.origin)
		TYPE_INT_ARRAY, TYPE_REAL_ARRAY, TYPE_STRING_ARRAY, TYPE_VECTOR2_ARRAY, TYPE_COLOR_ARRAY:
			var items = []
			for item in value:
				items.append(plain(item))
			return items
	return null


# Before the node enters the tree, where animations and containers would change its properties.
func describe(node, top, all):
	var record = {"class": node.get_class(), "properties": {}, "groups": node.get_groups()}
	for property in node.get_property_list():
		if property.usage & (PROPERTY_USAGE_STORAGE | PROPERTY_USAGE_EDITOR):
			record.properties[property.name] = plain(node.get(property.name))
	record.signals = []
	record.known_signals = []
	for each in node.get_signal_list():
		record.known_signals.append(each.name)
		for link in node.get_signal_connection_list(each.name):
			if link.flags & CONNECT_PERSIST:
				record.signals.append([each.name, link.method, link.flags])
	if node is AnimationPlayer:
		node.autoplay = ""
	all[str(top.get_path_to(node))] = record
	for child in node.get_children():
		if child.owner:
			describe(child, top, all)


func locate(node, record):
	if node is Spatial:
		record.global = plain(node.global_transform)
	elif node is CanvasItem:
		var layer = node
		while not (layer is CanvasLayer or layer is Viewport):
			layer = layer.get_parent()
		var flat = node.get_global_transform()
		record.global = plain(Transform(layer.transform * flat if layer is CanvasLayer else flat))
	record.contained = node is Control and node.get_parent() is Container
	record.scrolls = node is ParallaxLayer


func _initialize():
	var file = File.new()
	file.open("res://scenes.json", File.READ)
	var scenes = {}
	paused = true
	yield(self, "idle_frame")
	get_root().size = Vector2(ProjectSettings.get("display/window/size/width"),
			ProjectSettings.get("display/window/size/height"))
	for path in parse_json(file.get_as_text()):
		var packed = load("res://" + path)
		if not packed:
			continue
		var top = packed.instance()
		scenes[path] = {}
		describe(top, top, scenes[path])
		root.add_child(top)
		yield(self, "idle_frame")
		yield(self, "idle_frame")
		for name in scenes[path]:
			locate(top.get_node(name), scenes[path][name])
		top.free()
	file.open("res://nodes.json", File.WRITE)
	file.store_string(to_json(scenes))
	file.close()
	quit()
