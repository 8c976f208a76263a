"""An editor's side of the Language Server Protocol."""
import json
import os
import subprocess


class Session:
    """`settings` are those under "yaml", for a workspace in `folder`."""

    def __init__(self, folder, settings):
        self.settings = {"validate": True, "completion": True, "hover": True,
                         "schemaStore": {"enable": False}, "kubernetesCRDStore": {"enable": False},
                         **settings}
        self.count = 0
        self.server = subprocess.Popen(["node", os.environ["PREFAB_LANGUAGE_SERVER"], "--stdio"],
                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.request("initialize", {
            "processId": os.getpid(), "rootUri": folder.as_uri(),
            "workspaceFolders": [{"uri": folder.as_uri(), "name": "game"}],
            "capabilities": {"workspace": {"configuration": True}}})
        self.send(method="initialized", params={})
        self.receive(lambda message: message.get("method") == "workspace/configuration")

    def close(self):
        with self.server:
            self.server.kill()

    def send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.server.stdin.flush()

    def receive(self, is_wanted):
        while True:
            length = int(self.server.stdout.readline().split(b":")[1])
            self.server.stdout.readline()
            message = json.loads(self.server.stdout.read(length))
            if message.get("method") == "workspace/configuration":
                self.send(id=message["id"],
                          result=[self.settings if item["section"] == "yaml" else {}
                                  for item in message["params"]["items"]])
            elif "method" in message and "id" in message:
                self.send(id=message["id"], result=None)
            if is_wanted(message):
                return message

    def request(self, method, params):
        self.count += 1
        self.send(id=self.count, method=method, params=params)
        return self.receive(
            lambda message: "method" not in message and message["id"] == self.count)["result"]

    def open(self, path, text):
        """Under a new name beside `path`, so that no answer is about an earlier text."""
        self.count += 1
        uri = path.with_name(f"{self.count}-{path.name}").as_uri()
        self.send(method="textDocument/didOpen", params={
            "textDocument": {"uri": uri, "languageId": "yaml", "version": 1, "text": text}})
        return uri

    def problems(self, files):
        """For each (path, text), a list of (line, message)."""
        found = {self.open(path, text): None for path, text in files}
        while None in found.values():
            told = self.receive(lambda message: message.get("method") ==
                                "textDocument/publishDiagnostics")["params"]
            if told["uri"] in found:
                found[told["uri"]] = [(each["range"]["start"]["line"] + 1, each["message"])
                                      for each in told["diagnostics"]]
        return list(found.values())

    def at_cursor(self, method, path, text):
        """The cursor is written as "|"."""
        lines = text[:text.index("|")].split("\n")
        return self.request(method, {
            "textDocument": {"uri": self.open(path, text.replace("|", ""))},
            "position": {"line": len(lines) - 1, "character": len(lines[-1])}})

    def offers(self, path, text):
        """The documentation of each, by its label."""
        items = self.at_cursor("textDocument/completion", path, text)["items"]
        return {item["label"]: str(item.get("documentation")) for item in items}

    def hover(self, path, text):
        shown = self.at_cursor("textDocument/hover", path, text)
        return shown["contents"]["value"].replace("\\", "")
