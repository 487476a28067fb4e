"""A forum: parse HTTP requests, pass them through middleware, and route them."""

import re
import sys
from collections import defaultdict
from dataclasses import dataclass

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 55000
REASONS = {
    200: "OK",
    201: "Created",
    400: "Bad Request",
    401: "Unauthorized",
    404: "Not Found",
    405: "Method Not Allowed",
    429: "Too Many Requests",
}
REQUEST = re.compile(r"([A-Z]+) ([^ ?]+)\??(\S*) HTTP/1\.1\r\n(.*)", re.DOTALL)
ARGUMENT = re.compile(r"([^&=]+)=([^&]*)")
HEADER = re.compile(r"([A-Za-z0-9-]+): ([^\r]*)\r\n")
ESCAPE = re.compile(r"%([0-9A-Fa-f]{2})")
BEARER = re.compile(r"Bearer ([A-Za-z0-9]+)")


def unescape(text):
    return ESCAPE.sub(lambda match: chr(int(match[1], 16)), text.replace("+", " "))


class Request:
    def __init__(self, raw):
        self.method, self.path, query, rest = REQUEST.match(raw).groups()
        self.args = {name: unescape(value) for name, value in ARGUMENT.findall(query)}
        self.headers = {name.lower(): value for name, value in HEADER.findall(rest)}
        self.params = {}
        self.user = None


class Response:
    def __init__(self, status, body=None):
        self.status = status
        self.body = body or REASONS[status]
        self.headers = {"Content-Type": "text/plain"}

    def serialize(self):
        lines = [f"{name}: {value}" for name, value in self.headers.items()]
        headers = "\r\n".join(sorted(lines))
        return (
            f"HTTP/1.1 {self.status} {REASONS[self.status]}\r\n{headers}\r\n"
            f"Content-Length: {len(self.body)}\r\n\r\n{self.body}"
        )


class HttpError(Exception):
    def __init__(self, status, message=None):
        self.status, self.message = status, message


class Router:
    """A tree of path segments, in which ":name" stands for any segment."""

    def __init__(self):
        self.children, self.handlers = {}, {}
        self.wildcard = self.param = None

    def route(self, method, path):
        node = self
        for segment in path.strip("/").split("/"):
            if segment.startswith(":"):
                node.wildcard = node.wildcard or Router()
                node = node.wildcard
                node.param = segment[1:]
            else:
                node = node.children.setdefault(segment, Router())

        def register(handler):
            node.handlers[method] = handler
            return handler

        return register

    def call(self, request):
        node = self
        for segment in request.path.strip("/").split("/"):
            node = node.children.get(segment, node.wildcard)
            if node is None:
                raise HttpError(404)
            if node.param:
                request.params[node.param] = segment
        handler = node.handlers.get(request.method)
        if handler is None:
            raise HttpError(405 if node.handlers else 404)
        return handler(request)


class Layer:
    """Wraps an application. `before` may answer in its place."""

    def __init__(self, app):
        self.app = app

    def before(self, request):
        pass

    def after(self, request, response):
        pass

    def call(self, request):
        response = self.before(request) or self.app.call(request)
        self.after(request, response)
        return response


class Rescue(Layer):
    def call(self, request):
        try:
            return self.app.call(request)
        except HttpError as error:
            return Response(error.status, error.message)


class Metrics(Layer):
    def __init__(self, app):
        super().__init__(app)
        self.statuses, self.served = defaultdict(int), 0

    def after(self, request, response):
        self.served += 1
        self.statuses[response.status] += 1
        response.headers["X-Request-Id"] = f"{self.served:08x}"


class Auth(Layer):
    def __init__(self, app, tokens):
        super().__init__(app)
        self.tokens = tokens

    def before(self, request):
        if match := BEARER.fullmatch(request.headers.get("authorization", "")):
            request.user = self.tokens.get(match[1])
        if request.user is None and request.method != "GET":
            return Response(401)
        return None


@dataclass
class Bucket:
    level: float
    seen: int


class Limit(Layer):
    def __init__(self, app, rate=1, burst=10):
        super().__init__(app)
        self.rate, self.burst, self.buckets, self.now = rate, burst, {}, 0

    def before(self, request):
        self.now += 1
        client = request.user or request.headers["x-real-ip"]
        bucket = self.buckets.get(client)
        if bucket is None:
            bucket = self.buckets[client] = Bucket(self.burst, self.now)
        refill = (self.now - bucket.seen) * self.rate
        bucket.level = min(self.burst, bucket.level + refill)
        bucket.seen = self.now
        if bucket.level < 1:
            return Response(429)
        bucket.level -= 1
        return None


class Cache(Layer):
    def __init__(self, app):
        super().__init__(app)
        self.pages, self.hits = {}, 0

    def before(self, request):
        if request.method == "GET" and (body := self.pages.get(request.path)):
            self.hits += 1
            response = Response(200, body)
            response.headers["X-Cache"] = "hit"
            return response
        return None

    def after(self, request, response):
        if request.method != "GET":
            self.pages.pop(request.path, None)
        elif response.status == 200 and not request.args:
            self.pages[request.path] = response.body


@dataclass
class Topic:
    title: str
    posts: list


router = Router()
topics = {number: Topic(f"Topic {number}", []) for number in range(1, 41)}
counts = {"ada": 0, "brook": 0, "cyril": 0}


def find_topic(request):
    topic = topics.get(int(request.params["id"]))
    if topic is None:
        raise HttpError(404, "no such topic")
    return topic


@router.route("GET", "/topics/:id")
def show_topic(request):
    topic = find_topic(request)
    lines = [f"{author}: {text}" for author, text in topic.posts]
    return Response(200, "\n".join([topic.title, *lines]))


@router.route("POST", "/topics/:id")
def add_post(request):
    posts, text = find_topic(request).posts, request.args.get("text")
    if text is None or len(text) > 21:
        raise HttpError(400, "bad text")
    posts.append((request.user, text))
    if len(posts) > 8:
        del posts[0]
    counts[request.user] += 1
    return Response(201)


@router.route("GET", "/users/:name/stats")
def show_stats(request):
    name = request.params["name"]
    if name not in counts:
        raise HttpError(404, "no such user")
    return Response(200, f"{name} wrote {counts[name]} posts")


LINES = (
    "GET /topics/{}",
    "GET /topics/{}",
    "GET /topics/{}",
    "GET /users/ada/stats?v={}",
    "POST /topics/{}?text=Well+said%2C+thanks%21&notify=1",
    "POST /topics/7?text=I+agree+with+point+{}%2E",
    "DELETE /topics/{}",
    "GET /static/{}.png",
)


def main():
    seed = 5

    def random(limit):
        nonlocal seed
        seed = seed * 48271 % 2147483647
        return seed % limit

    cache = Cache(Rescue(router))
    limited = Limit(cache, rate=0.25, burst=4)
    app = Metrics(Auth(limited, {"key0": "ada", "key1": "brook", "key2": "cyril"}))

    sent = 0
    for _ in range(SIZE):
        line = LINES[random(len(LINES))].format(random(44) + 1)
        raw = (
            f"{line} HTTP/1.1\r\nHost: forum.example\r\n"
            f"X-Real-IP: 192.0.2.{random(6)}\r\n"
            f"Authorization: Bearer key{random(4)}\r\n\r\n"
        )
        last = app.call(Request(raw)).serialize()
        sent += len(last)

    for status, count in sorted(app.statuses.items()):
        print(f"{status}: {count}")
    print(f"{sent} bytes, {cache.hits} cache hits")
    print(last.replace("\r\n", "|"))


main()
