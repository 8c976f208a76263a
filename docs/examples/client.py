"""Spawns a ship in a running `prefab serve`, moves it, and looks at it.

Usage: client.py [HOST:PORT | SOCKET]   The token, if there is one, is PREFAB_TOKEN.
"""
import os
import socket
import sys
from collections import deque
from typing import Any

import msgpack

REQUEST, REPLY, NOTIFICATION = range(3)


class PrefabError(Exception):
    """A refusal. `code` is stable, and the message is for people."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code


class Client:
    """One request at a time. Notifications that arrive meanwhile are kept."""

    def __init__(self, address: str, token: str | None = None) -> None:
        host, _, port = address.rpartition(":")
        if host and port.isdigit():
            self.socket = socket.create_connection((host.strip("[]"), int(port)), timeout=30)
        else:
            self.socket = socket.socket(socket.AF_UNIX)
            self.socket.settimeout(30)
            self.socket.connect(address)
        self.unpacker = msgpack.Unpacker()
        self.notifications: deque[tuple[str, list[Any]]] = deque()
        self.last_id = 0
        if token:
            self.call("auth", token)

    def call(self, method: str, *arguments: object) -> Any:
        self.last_id += 1
        self.socket.sendall(msgpack.packb([REQUEST, self.last_id, method, arguments]))
        while (message := self.receive())[0] == NOTIFICATION:
            if message[1] == "error":
                raise PrefabError(*message[2])
            self.notifications.append((message[1], message[2]))
        _, _, error, result = message
        if error is not None:
            raise PrefabError(*error)
        return result

    def receive(self) -> Any:
        while (message := next(self.unpacker, None)) is None:
            data = self.socket.recv(65536)
            if not data:
                raise ConnectionError("the server closed the connection")
            self.unpacker.feed(data)
        return message

    def close(self) -> None:
        self.socket.close()


def main() -> None:
    address = sys.argv[1] if len(sys.argv) > 1 else os.path.expanduser("~/.prefab/server.sock")
    client = Client(address, os.environ.get("PREFAB_TOKEN"))
    [ship] = client.call("instantiate", "ships/fighter", {
        "values": {".:Motion.velocity": [4, 0, 0], ".:Motion.drag": 0},
    })
    client.call("set", ship, ".:Motion.acceleration", [0, 0, 0])
    client.call("step", 0.5)

    tree = client.call("get", ship)
    print(tree["name"], "is at", tree["components"]["Transform"]["position"])
    gun = tree["components"]["Pilot"]["main_gun"]["handle"]
    print("its main gun is", client.call("get", gun)["name"])

    client.call("destroy", ship)
    try:
        client.call("get", gun)
    except PrefabError as error:
        print("and now that is a", error.code)
    client.close()


if __name__ == "__main__":
    main()

# Output:
# Fighter is at [2.0, 0.0, 0.0]
# its main gun is Left
# and now that is a stale_handle
