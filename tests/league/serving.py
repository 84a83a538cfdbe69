"""A served contest of the picking game on loopback, and the requests that its entrants send."""

import csv
import html
import http.client
import io
import json
import re
import zipfile
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from tests.league.picking import configure
from tests.runner.playing import running, wait_until
from tests.store.making import cli

FORM = {"Content-Type": "multipart/form-data; boundary=edge"}


def event(**keys):
    """Write the league `arena`, or change its keys."""
    usual = {"contest": True, "roster": "roster.csv", "schedule": "round-robin", "matches": 2}
    configure(**usual | {"limits": {"move": "60s", "size": "1MB"}} | keys)
    Path("arena/roster.csv").write_text("name,id,team\nAnn Lee,1,\nBo Ray,2,\nCy,3,<Red>\nDi,4,<Red>\n")


@contextmanager
def served(*options):
    with running("serve", "arena", "--listen", "127.0.0.1:0", *options) as process:
        process.address = process.stdout.readline().strip()
        assert process.address, process.stderr.read()
        yield process


def address_of(entrant):
    with Path("arena/addresses.csv").open(encoding="utf-8-sig") as sheet:
        return next(row["address"] for row in csv.DictReader(sheet) if row["bot"] == entrant)


def packed(number, first=""):
    """Return a zip file of a bot that always picks a number."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("bot.yaml", "protocol: stdio\ncommand: sh bot.sh\n")
        archive.writestr("bot.sh", f"{first}\nwhile read -r line; do echo {number}; done\n")
    return content.getvalue()


def ask(address, body=None, headers=FORM):
    parts = urlsplit(address)
    with closing(http.client.HTTPConnection(parts.netloc, timeout=100)) as connection:
        connection.request("GET" if body is None else "POST", parts.path, body, headers)
        answer = connection.getresponse()
        return answer.status, answer.read().decode()


def form(content, field='name="file"; filename="bot.zip"'):
    return (
        f"--edge\r\nContent-Disposition: form-data; {field}\r\n\r\n".encode() + content + b"\r\n--edge--\r\n"
    )


def verdict(entrant, body):
    """Send a form, and return what the entrant's page then says of it."""
    assert ask(address_of(entrant), body)[0] == 200
    wait_until(lambda: "waits to be tried" not in ask(address_of(entrant))[1])
    newest = re.search(r'(?s)<div class="upload">.*?</p>(.*?)</div>', ask(address_of(entrant))[1])[1]
    return " ".join(html.unescape(re.sub("<.*?>", "", newest)).split())


def grades(folder="arena"):
    rows = json.loads(cli("grades", folder, "--format", "json", "--no-plays-like").stdout)["rows"]
    return {row["name"] or row["bot"]: row for row in rows}
