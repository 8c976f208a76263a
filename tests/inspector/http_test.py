"""`prefab inspect` over HTTP: who is answered, and with what."""
import http.client
import json
import socket
import urllib.parse

from support import service


class Http(service.ServiceTest):
    def setUp(self):
        super().setUp()
        self.inspect()

    def inspect(self, *options):
        self.server = service.Server(["--store", self.store, *options], None, "inspect")
        self.addCleanup(self.finish, self.server)
        self.assertRegex(self.server.greeting, r"^http://127\.0\.0\.1:\d+/#[0-9a-f]{64}\n$")
        address = urllib.parse.urlsplit(self.server.greeting.strip())
        self.port, self.secret = address.port, address.fragment

    def ask(self, path, body=None, method="POST", secret=None, **headers):
        client = http.client.HTTPConnection("127.0.0.1", self.port, timeout=service.PATIENCE)
        self.addCleanup(client.close)
        if secret != "":
            headers["Authorization"] = f"Bearer {secret or self.secret}"
        client.request(method, path, body, headers)
        return client.getresponse()

    def call(self, method, *arguments):
        return json.load(self.ask(f"/call/{method}", json.dumps(arguments)))

    def raw(self, *parts):
        """All that the server sends before it hangs up."""
        with socket.create_connection(("127.0.0.1", self.port), service.PATIENCE) as wire:
            wire.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for part in parts:
                wire.sendall(part)
            return wire.makefile("rb").read()

    def head(self, *lines):
        return "\r\n".join(["POST /call/instantiate HTTP/1.1", f"Host: 127.0.0.1:{self.port}",
                            f"Authorization: Bearer {self.secret}", *lines, "", ""]).encode()

    def objects(self):
        return self.call("status")["result"]["objects"]

    def test_the_page_is_served_with_a_strict_policy(self):
        for path, kind in (("/", "text/html"), ("/vue.js", "text/javascript"),
                           ("/shell.css?x", "text/css")):
            reply = self.ask(path, method="GET", secret="")
            self.assertEqual((reply.status, reply.headers.get_content_type()), (200, kind))
            policy = reply.headers["Content-Security-Policy"]
            self.assertIn("default-src 'none'", policy)
            self.assertNotIn("unsafe", policy)
            self.assertNotIn(self.secret.encode(), reply.read())
        for path in ("/../Makefile", "/call/ping", "/nothing.js"):
            self.assertEqual(self.ask(path, method="GET").status, 404)

    def test_methods_take_and_give_json(self):
        [belt] = self.call("instantiate", "levels/belt")["result"]
        self.assertEqual(self.call("set", belt, "Level.seed", 2**64 - 1), {"result": None})
        self.assertEqual(self.call("get", belt, "Level.seed"), {"result": 2**64 - 1})
        self.assertEqual(self.call("instantiate", "nothing")["error"][0], "not_found")
        self.assertEqual(self.call("subscribe")["error"][0], "unknown_method")
        for body, code in ((b"[1", "malformed"), (b'["\xff"]', "malformed"),
                           (b"{}", "invalid_argument"),
                           (b"[" * 500 + b"]" * 500, "limit_exceeded")):
            self.assertEqual(json.load(self.ask("/call/ping", body))["error"][0], code)

    def test_a_script_reaches_the_same_world_over_rpc(self):
        address = self.server.process.stdout.readline().split()[-1]
        service.run_command("call", "--connect", address, "instantiate", "weapons/bullet")
        self.assertEqual(self.objects(), 1)

    def test_a_call_needs_the_secret(self):
        for secret in ("", self.secret[:-1], self.secret + "0", "0" * 64):
            for path in ("/call/instantiate", "/keys", "/return"):
                self.assertEqual(self.ask(path, '["weapons/bullet"]', secret=secret).status, 403)
        self.assertEqual(self.ask("/return", secret="", Authorization="Bearer ").status, 403)
        self.assertEqual(self.objects(), 0)

    def test_the_secret_holds_for_one_request_and_not_for_its_connection(self):
        stranger = f"POST /call/ping HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\nConnection: close"
        reply = self.raw(self.head() + stranger.encode() + b"\r\n\r\n")
        self.assertRegex(reply, rb"(?s)^HTTP/1.1 200 .*HTTP/1.1 403 ")

    def test_other_hosts_and_origins_are_refused(self):
        own = f"127.0.0.1:{self.port}"
        for headers in ({"Host": f"game.example:{self.port}"}, {"Host": "127.0.0.1"},
                        {"Host": own + "0"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"},
                        {"Origin": f"https://{own}"}, {"Origin": f"http://{own}.example"}):
            self.assertEqual(self.ask("/call/ping", **headers).status, 403, headers)
            self.assertEqual(self.ask("/", method="GET", **headers).status, 403, headers)
        for host in (own, f"localhost:{self.port}"):
            self.assertEqual(self.ask("/call/ping", Host=host, Origin=f"http://{host}").status, 200)

    def test_requests_may_be_split_anywhere_and_pipelined(self):
        body = b'["weapons/bullet"]'
        length = f"Content-Length: {len(body)}"
        both = self.head(length) + body + self.head(length, "Connection: close") + body
        for parts in ([both], [both[i:i + 1] for i in range(len(both))]):
            self.assertEqual(self.raw(*parts).count(b'{"result": ["h'), 2)

    def test_bad_and_large_requests_are_refused_at_once(self):
        for request, status in ((b"\x94\x00\x01\xa4ping\x90", 400),
                                (self.head("Transfer-Encoding: chunked"), 400),
                                (self.head("Host: elsewhere"), 400),
                                (self.head("Cookie: " + "x" * 40000), 400),
                                (self.head("Content-Length: 99999999999"), 413)):
            self.assertEqual(self.raw(request)[:12], b"HTTP/1.1 %d" % status)

    def test_a_key_gives_the_next_run_s_secret_and_no_later_one(self):
        proof, key = json.load(self.ask("/keys"))["result"]
        port, secret = self.port, self.secret
        self.assertEqual(self.ask("/return", secret=key).status, 403)
        self.server.stop()
        self.inspect()
        self.assertEqual(self.port, port)
        self.assertEqual(self.ask("/call/ping", secret=secret).status, 403)
        self.assertEqual(json.load(self.ask("/proof", secret="")), {"result": proof})
        self.assertEqual(json.load(self.ask("/return", secret=key)), {"result": self.secret})
        self.server.stop()
        self.inspect()
        self.assertEqual(self.ask("/return", secret=key).status, 403)
        [file] = self.private.glob("inspector-*")
        self.assertEqual(file.stat().st_mode & service.OTHERS, 0)

    def test_a_run_on_another_port_takes_no_key(self):
        _, key = json.load(self.ask("/keys"))["result"]
        port = self.port
        self.inspect()
        self.assertNotEqual(self.port, port)
        self.assertEqual(json.load(self.ask("/proof", secret="")), {"result": ""})
        self.assertEqual(self.ask("/return", secret=key).status, 403)

    def test_a_port_that_is_taken_is_an_error(self):
        result = service.run_command("inspect", "--store", self.store, "--port", str(self.port))
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn("already in use", result.stderr)

    def test_the_world_starts_paused_and_plays_the_steps_that_are_asked_for(self):
        [bullet] = self.call("instantiate", "weapons/bullet")["result"]
        self.call("set", bullet, "Motion", {"velocity": [0, 50, 0], "drag": 0})
        self.call("advance", {"count": 3})
        self.wait_until(lambda: self.call("status")["result"]["steps"] == 3)
        self.assertAlmostEqual(self.call("get", bullet, "Transform.position.y")["result"], 3, 4)
        self.assertEqual(self.call("advance", {"count": 10001})["error"][0], "limit_exceeded")
        self.call("resume")
        self.wait_until(lambda: self.call("status")["result"]["steps"] > 5)

    def test_a_server_is_not_paused_unless_it_allows_that(self):
        self.serve()
        call = self.connect()
        for method in ("pause", "resume", "advance"):
            with self.refused("denied"):
                call(method)


if __name__ == "__main__":
    service.main()
