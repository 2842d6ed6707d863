"""The `wiki` fixture: a small MediaWiki on loopback that also plays recorded replies and faults.

A test module gets it with `pytest_plugins = ["tests.wiki_server"]`. PYTEST_DONT_REWRITE
"""

import io
import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import pytest
from PIL import Image

from facelib.wikimedia import client as wikimedia


@dataclass
class Reply:
    body: bytes | dict | list = b""
    status: int = 200
    headers: dict = field(default_factory=dict)  # A value of None leaves that header out.
    seconds: float = 0  # How long it takes, on the client's clock.


class Wiki:
    """What the server knows, what it is to answer next, and what it has been asked."""

    def __init__(self, root):
        self.root, self.api_url = root, f"{root}/w/api.php"
        self.contact = "tester@example.org"
        self.flags = ["--contact", self.contact, "--api-url", self.api_url]
        self.articles, self.redirects, self.categories, self.files = {}, {}, {}, {}
        self.searches = {}  # A phrase, and the file names that match it.
        self.widths = {}  # Of the originals, by file name; 4000 by default.
        self.variants = {}  # A title in another script, and the wiki's own spelling.
        self.throttles_originals = False
        # Replies to give before any other. None stands for the normal answer.
        self.api_script, self.file_script = [], []
        self.queries, self.pages, self.downloads, self.agents = [], [], [], set()
        self.now, self.times = 0.0, []  # The client's clock, and its reading at each request.

    def add_article(self, title, photos):
        """`photos` maps a file name to (bytes, caption). The first is the infobox's."""
        parts = []
        for name, (content, caption) in photos.items():
            self.files[name] = content
            image = f'<a href="/wiki/File:{quote(name)}"><img width="250" height="250"></a>'
            parts.append(
                f"<figure>{image}<figcaption>{escape(caption)}</figcaption></figure>"
                if parts
                else f'<table class="infobox"><tr><td>{image}{escape(caption)}</td></tr></table>'
            )
        self.articles[title] = f'<div class="mw-parser-output">{"".join(parts)}</div>'

    def add_search(self, phrase, count):
        self.searches[phrase] = [f"{phrase}_{rank}.jpg" for rank in range(1, count + 1)]

    def recorded(self, path):
        """A recorded reply in which every address leads here."""
        reply = json.loads(path.read_bytes())
        text = json.dumps(reply.get("response", reply))
        return json.loads(re.sub(r"(https?:)?//(?=[\w-]+\.)", f"{self.root}/files/", text))

    @staticmethod
    def photo(name):
        """What the server sends for a file that it was not given: a JPEG that holds its name."""
        stream = io.BytesIO()
        Image.new("RGB", (60, 60)).save(stream, "JPEG", comment=name)
        return stream.getvalue()

    def answer(self, target):
        url = urlsplit(target)
        self.times.append(self.now)
        if len(target) > 8000:
            return Reply(status=414)
        if url.path == "/w/api.php":
            self.queries.append(dict(parse_qsl(url.query)))
            scripted = self.api_script.pop(0) if self.api_script else None
            reply = self._api(self.queries[-1]) if scripted is None else scripted
        elif page := re.fullmatch(r"/w/rest.php/v1/page/([^/]+)/html", url.path):
            title = unquote(page[1]).replace("_", " ")
            self.pages.append(title)
            html = self.articles.get(self.redirects.get(title, title))
            reply = Reply(status=404) if html is None else html.encode()
        else:
            name = unquote(url.path.removeprefix("/files/"))
            self.downloads.append(name)
            if self.throttles_originals and name.startswith("original/"):
                return Reply(status=429, headers={"Retry-After": 600})
            scripted = self.file_script.pop(0) if self.file_script else None
            reply = self.files.get(name, self.photo(name)) if scripted is None else scripted
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        self.now += reply.seconds
        return reply

    def _api(self, asked):
        if asked["action"] == "parse":
            return {"parse": {"title": asked["page"], "text": self.articles[asked["page"]]}}
        if "gsrsearch" in asked:
            return self._search(asked)
        if "cmtitle" in asked:
            titles, start = self.categories[asked["cmtitle"]], int(asked.get("cmcontinue", 0))
            members = [{"ns": 0, "title": title} for title in titles[start : start + 2]]
            more = {"continue": {"cmcontinue": start + 2}} if start + 2 < len(titles) else {}
            return {"query": {"categorymembers": members}} | more
        titles = asked["titles"].split("|")
        if len(titles) > 50:
            return {"error": {"code": "toomanyvalues"}}
        known = self.variants if "converttitles" in asked else {}
        converted = [{"from": title, "to": known[title]} for title in titles if title in known]
        titles = [known.get(title, title) for title in titles]
        moves = {
            t: self.redirects[t] for t in titles if t in self.redirects and "redirects" in asked
        }
        pages = [self._page(moves.get(title, title), asked) for title in titles]
        redirects = [{"from": old, "to": new} for old, new in moves.items()]
        return {
            "batchcomplete": True,
            "query": {"converted": converted, "redirects": redirects, "pages": pages},
        }

    def _search(self, asked):
        names = self.searches.get(
            re.fullmatch(r'"(.*)" filetype:bitmap', asked["gsrsearch"])[1], []
        )
        start = int(asked.get("gsroffset", 0))
        stop = start + int(asked["gsrlimit"])
        ranked = list(enumerate(names, 1))[start:stop]
        # The API does not list pages in order of rank.
        pages = [
            self._page(f"File:{name}", asked) | {"index": rank} for rank, name in reversed(ranked)
        ]
        more = {"continue": {"gsroffset": stop, "continue": "gsroffset||"}}
        found = {"query": {"pages": pages}} if pages else {}
        return {"batchcomplete": True} | found | (more if stop < len(names) else {})

    def _page(self, title, asked):
        if title.startswith("Category:"):
            return {"ns": 14, "title": title, "missing": True}
        if not title.startswith("File:"):
            return {"ns": 0, "title": title} | ({} if title in self.articles else {"missing": True})
        name = quote(title.removeprefix("File:").replace(" ", "_"), safe="")
        width, wanted = self.widths.get(unquote(name), 4000), int(asked.get("iiurlwidth", 0))
        info = {
            "url": f"{self.root}/files/original/{name}",
            "thumburl": f"{self.root}/files/{'original/' * (width <= wanted)}{name}",
            "descriptionurl": f"{self.root}/wiki/File:{name}",
            "extmetadata": {
                "Artist": {"value": '<a href="/wiki/User:AB">A &amp; B</a>'},
                "LicenseShortName": {"value": "CC BY 4.0"},
                "LicenseUrl": {"value": f"{self.root}/licence"},
            },
        }
        info |= {"width": width} if "size" in asked.get("iiprop", "") else {}
        return {"ns": 6, "title": title.replace("_", " "), "missing": True, "imageinfo": [info]}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.wiki.agents.add(self.headers["User-Agent"])
        reply = self.server.wiki.answer(self.path)
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        with suppress(ConnectionError):  # The client hangs up on what is too large.
            self.send_response(reply.status)
            for name, value in ({"Content-Length": len(body)} | reply.headers).items():
                if value is not None:
                    self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def wiki(monkeypatch):
    """A running `Wiki`. The client's waits pass on its clock, so they take no time."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.wiki = wiki = Wiki(f"http://127.0.0.1:{server.server_port}")
        monkeypatch.delenv("FACELIB_OFFLINE", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(wikimedia, "monotonic", lambda: wiki.now)
        monkeypatch.setattr(wikimedia, "sleep", lambda time: setattr(wiki, "now", wiki.now + time))
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield wiki
        server.shutdown()
