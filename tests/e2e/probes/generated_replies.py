"""Generates HTTP checks, and what a server answers to them.

Replies on which releases of Go disagree are left out, since the verdict would depend on the agent's version.
"""

import dataclasses
import gzip


@dataclasses.dataclass
class Reply:
    pieces: list  # Each is sent by itself. In them, PORT stands for the server's port.
    ending: str  # "close", "reset" or "hang"


@dataclasses.dataclass
class Case:
    check: dict  # Without its URL.
    login: str
    target: str
    replies: list  # One for each request of the chain of redirects.


STATUSES = [200] * 12 + [201, 202, 204, 206, 226, 299, 429, 429, 429, 101, 300, 304, 305, 400, 401, 404, 407, 417, 500, 503, 999]
REASONS = [" OK"] * 6 + ["", " ", " Tr\xe8s bien", " 500 not really", " " + "x" * 30_000]
INTERIM = ["HTTP/1.1 100 Continue\r\n\r\n", "HTTP/1.1 102 Processing\r\n\r\n",
           "HTTP/1.1 103 Early Hints\r\nLink: </a.css>; rel=preload\r\nLocation: /nowhere\r\n\r\n"]
HEADERS = ["Server: test", "content-type:text/plain", "X-Empty:", "X-Tab:\tvalue\t", "X-Latin: caf\xe9", "X-Folded: a\r\n b",
           "X-Colons: a:b:c", "Connection: keep-alive", "Connection: close", "Set-Cookie: a=b", "Upgrade: h2c", "Retry-After: 1",
           'WWW-Authenticate: Basic realm="r"', "Content-Encoding: br", "Alt-Svc: h2=\":1\"",
           "Content-Security-Policy: " + "a.example " * 900, "X-Huge: " + "x" * 90_000,
           "\r\n".join(f"X-{number}: many" for number in range(1500))]
BAD_HEADERS = ["no colon here", "Content-Length: many", "Content-Length: -2", "Content-Length: 2 bytes",
               "Content-Length: 2\r\nContent-Length: 3", "Content-Length: 99999999999999999999",
               "Transfer-Encoding: gzip", "Transfer-Encoding: gzip, chunked", "Transfer-Encoding: rot13"]
BAD_STARTS = ["", "\r\nHTTP/1.1 200 OK", " HTTP/1.1 200 OK", "http/1.1 200 OK", "HTTP/1.1 20 OK", "HTTP/1.1 2000 OK",
              "HTTP/1.1 200OK", "HTTP/1.1\t200 OK", "HTTP/1.1 OK", "HTTP/1.1", "HTTP 200 OK", "HTTP/1 200 OK", "HTTP/2 200 OK",
              "HTTP/x.y 200 OK", "ICY 200 OK", "RTSP/1.0 200 OK", "SSH-2.0-OpenSSH", "200 OK", "\xef\xbb\xbfHTTP/1.1 200 OK",
              "HTTP/1.1 200 OK\r\n Indented: first"]
CHUNK = "2\r\nok\r\n"
BODIES = [  # The headers that frame a body, and the body.
    ("Content-Length: 2", "ok"), ("Content-Length: 0", ""), ("content-length:  002 ", "ok"), ("Content-Length: 20", "short"),
    ("Content-Length: 2", "longer than was said"), ("Content-Length: 2\r\nContent-Length: 2", "ok"),
    ("Content-Length: 100000", "x" * 100_000), ("Content-Length: 4", "\x00\xff\x1b\n"), ("X-Framing: none", "until the end"),
    ("Transfer-Encoding: chunked", CHUNK + "0\r\n\r\n"), ("Transfer-Encoding: Chunked", "2;a=b\r\nok\r\n0\r\n\r\n"),
    ("Transfer-Encoding: chunked", CHUNK + "0\r\nServer-Timing: db;dur=3\r\n\r\n"), ("Transfer-Encoding: chunked", CHUNK),
    ("Transfer-Encoding: chunked", CHUNK + "0\r\nno colon\r\n\r\n"), ("Transfer-Encoding: chunked", "zz\r\nnot a chunk"),
    ("Transfer-Encoding: chunked\r\nContent-Length: 7", CHUNK + "0\r\n\r\n"), ("Content-Encoding: gzip", "not gzip"),
    ("Content-Encoding: gzip", gzip.compress(b"ok", mtime=0).decode("latin-1"))]
# Each leads from /CASE/STEP/leaf to the next step.
LOCATIONS = ["/{case}/{step}/leaf", "../{step}/leaf", "./.././{step}/leaf?a=/b", "/{case}/x/../{step}/leaf#part",
             "/{case}/{step}/%2F?next=a%26b+c", "/{case}/{step}/a b", "/{case}/{step}/caf\xc3\xa9", "/../{case}/{step}/",
             "//127.0.0.1:PORT/{case}/{step}/leaf", "http://127.0.0.1:PORT/{case}/{step}/leaf",
             "HTTP://localhost:PORT/{case}/./{step}/leaf", "http://you:pw@127.0.0.1:PORT/{case}/{step}/leaf"]
BAD_LOCATIONS = ["", "ftp://127.0.0.1:PORT/", "file:///dev/null", "gopher://127.0.0.1:PORT/", "http://127.0.0.1:port/"]
REQUEST_HEADERS = {"Authorization": ["Bearer t"], "Cookie": ["a=b"], "X-Two": ["1", "2"], "X-Empty": [""], "Accept": ["a/b"],
                   "Content-Type": ["application/json"], "User-Agent": ["mine"], "Content-Length": ["999"]}


def in_pieces(random, text):
    cuts = sorted(random.randrange(min(len(text), 200) + 1) for _ in range(random.choice([0, 0, 1, 3])))
    return [text[start:end].encode("latin-1") for start, end in zip([0, *cuts], [*cuts, len(text)])]


def final_reply(random):
    status = random.choice(STATUSES)
    start = f"HTTP/1.{random.choice('1110')} {status}{random.choice(REASONS)}"
    framing, body = random.choice(BODIES)
    fault = random.choice([None] * 12 + ["start", "start", "header", "header", "cut"])
    if fault == "start":
        start = random.choice(BAD_STARTS)
    if fault == "header":
        start, framing = "HTTP/1.1 200 OK", random.choice(BAD_HEADERS)
    if start.startswith("HTTP/1.0") and "chunked" in framing.lower():
        start = start.replace("1.0", "1.1", 1)
    lines = [framing, *random.sample(HEADERS, random.randrange(4))]
    random.shuffle(lines)
    head = "".join(random.choices(INTERIM, k=random.choice([0, 0, 0, 1, 3]))) + "\r\n".join([start, *lines, "", ""])
    if random.random() < 0.1:
        head = head.replace("\r\n", "\n")
    if fault == "cut":
        return Reply(in_pieces(random, head[:random.choice([0, 7, len(head) // 2, -2])]), random.choice(["close", "hang"]))
    # After 101, an agent reads from the connection without a time limit.
    endings = ["close"] * 6 + ["reset"] + ["hang"] * (status != 101)
    return Reply(in_pieces(random, head + body), random.choice(endings))


def redirect(random, location, statuses):
    status = random.choice(statuses)
    body = random.choice(["", "moved"])
    return Reply([f"HTTP/1.1 {status} Moved\r\nLocation: {location}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode("latin-1")],
                 "close")


def generate_case(random, name):
    method = random.choice(["", "", "", "GET", "HEAD", "POST", "PUT", "OPTIONS", "DELETE"])
    check = {"method": method, "body": random.choice(["", '{"a": 1}']) if method in ("GET", "POST", "PUT") else "",
             "header": dict(random.sample(sorted(REQUEST_HEADERS.items()), random.choice([0, 0, 1, 3])))}
    steps = random.choice([0] * 12 + [1, 1, 1, 2, 3, 9, 10])
    # Releases differ in whether credentials return after another host, so only the last step changes the host.
    same_host = [location for location in LOCATIONS if "localhost" not in location]
    # They also differ in whether a body returns after a redirect that dropped it.
    statuses = random.choice([[301, 302, 303], [307, 308]]) if check["body"] else [301, 302, 303, 307, 308]
    replies = [redirect(random, random.choice(LOCATIONS if step == steps else same_host).format(case=name, step=step), statuses)
               for step in range(1, steps + 1)]
    if steps:
        check["header"].pop("Content-Type", None)  # Recent releases drop it with the body.
    elif random.random() < 0.1:
        check["header"]["Host"] = ["virtual.test"]
    replies.append(redirect(random, random.choice(BAD_LOCATIONS), statuses) if random.random() < 0.03
                   else final_reply(random))
    # A case that hangs has a short timeout, in which a busy machine could not get through many redirects.
    if steps > 1 and replies[-1].ending == "hang":
        replies[-1].ending = "close"
    return Case(check, random.choice(["", "", "", "me:p%40ss@", "me@"]),
                f"/{name}/0/{random.choice(['leaf', 'leaf?a=b%20c&d', '%2F', 'a;b=c'])}", replies)
