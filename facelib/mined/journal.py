"""The tables of an unfinished run, in SQLite: on disk, and whole after a kill."""

import hashlib
import sqlite3
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from facelib.faces.fingerprint import same_photograph
from facelib.layout import crop_name, new_folder
from facelib.mined.harvest import COLUMNS, SKIPPED_COLUMNS, Crop, Harvest
from facelib.mined.record import CARD, FACES, RECORD, SKIPPED
from facelib.spelling import name_key

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS pages (page PRIMARY KEY, is_biography, images, faces);
CREATE TABLE IF NOT EXISTS people (name PRIMARY KEY, folder);
CREATE TABLE IF NOT EXISTS faces ({", ".join(COLUMNS)});
CREATE TABLE IF NOT EXISTS skipped ({", ".join(SKIPPED_COLUMNS)});
-- Crops of one face under several names share their `face`, which is the first one's file.
CREATE TABLE IF NOT EXISTS crops
    (file PRIMARY KEY, name, face, photograph, sha256, wiki_file, fingerprint, crop_sha256);
CREATE INDEX IF NOT EXISTS by_file ON faces (file);
CREATE INDEX IF NOT EXISTS by_name ON crops (name);
CREATE INDEX IF NOT EXISTS by_face ON crops (face);
CREATE INDEX IF NOT EXISTS by_content ON crops (sha256);
CREATE INDEX IF NOT EXISTS by_wiki_file ON crops (wiki_file);
"""
_CLEAR_ODDS = 4  # As for a close call within a page.
_ROWS_AT_A_TIME = 20_000


class Journal:
    """Nothing that is added lasts until `commit`."""

    def __init__(self, path: Path) -> None:
        path.touch(0o600)  # Fingerprints hold thumbnails.
        self._db = sqlite3.connect(path)
        self._db.row_factory = sqlite3.Row
        self._db.executescript(_SCHEMA)
        folders = self._column("SELECT folder FROM people")
        self._taken = {name_key(name) for name in (RECORD, FACES, SKIPPED, CARD, *folders)}
        self.pages_with_faces: int = self._column("SELECT count(*) FROM pages WHERE faces")[0]

    def close(self) -> None:
        self._db.close()

    @property
    def position(self) -> int:
        """How many parts of the source are done."""
        return self._column("PRAGMA user_version")[0]

    def commit(self, position: int) -> None:
        self._db.execute(f"PRAGMA user_version = {position}")
        self._db.commit()

    def add(self, page: Harvest) -> dict[str, bytes]:
        """Enter a page, unless it is known. Return the crops that are new, by their files."""
        summary = page.page, page.is_biography, page.images, len(page.faces)
        if not self._db.execute("INSERT OR IGNORE INTO pages VALUES (?,?,?,?)", summary).rowcount:
            return {}
        self.pages_with_faces += bool(page.faces)
        rows = [row | {"file": "", "photograph": ""} for row, _ in page.faces]
        new: dict[str, bytes] = {}
        # Of a photograph's copies on one page, the largest gives the crop.
        for i in np.argsort([-row["w"] * row["h"] for row, _ in page.faces], kind="stable"):
            if crop := page.faces[i][1]:
                new |= self._place(rows[i], crop)
        places = ", ".join(f":{column}" for column in COLUMNS)
        self._db.executemany(f"INSERT INTO faces VALUES ({places})", rows)
        skipped = [(page.page, image, reason) for image, reason in page.skipped]
        self._db.executemany("INSERT INTO skipped VALUES (?,?,?)", skipped)
        return new

    def _place(self, row: dict[str, Any], crop: Crop) -> dict[str, bytes]:
        """Give a subject's row its `file` and `photograph`: an earlier crop's, or new ones."""
        name, wiki_file = row["name"], row["wiki_file"].replace(" ", "_") or None
        earlier = self._db.execute(
            "SELECT * FROM crops WHERE name = ?1 OR sha256 = ?2 OR wiki_file = ?3 "
            "ORDER BY name != ?1, rowid",
            (name, crop.sha256, wiki_file),
        ).fetchall()
        twin = next(
            (e for e in earlier if same_photograph(e["fingerprint"], crop.fingerprint)), None
        )
        if twin and twin["name"] == name:
            row.update(file=twin["file"], photograph=twin["photograph"])
            return {}
        file = crop_name(wiki_file or row["image"], crop.sha256, row["x"], row["y"])
        file = f"{self._folder(name)}/{file}"
        # Any crop under another name is here because it comes from the same file.
        beside = twin or next((e for e in earlier if e["name"] != name), None)
        row.update(file=file, photograph=beside["photograph"] if beside else f"p{crop.sha256[:15]}")
        face = twin["face"] if twin else file
        values = file, name, face, row["photograph"], crop.sha256, wiki_file, crop.fingerprint
        written = hashlib.sha256(crop.jpeg).hexdigest()
        self._db.execute("INSERT OR IGNORE INTO crops VALUES (?,?,?,?,?,?,?,?)", (*values, written))
        return {file: crop.jpeg}

    def _folder(self, name: str) -> str:
        if known := self._column("SELECT folder FROM people WHERE name = ?", name):
            return known[0]
        folder = new_folder(name, self._taken)
        self._db.execute("INSERT INTO people VALUES (?,?)", (name, folder))
        return folder

    def contested(self) -> list[str]:
        """Crops of a face that several people's pages claim, but for a page that is far surer."""
        claims = self._db.execute(
            "SELECT face, file, max(score) AS best FROM crops JOIN faces USING (file) "
            "WHERE face IN (SELECT face FROM crops GROUP BY face HAVING count(*) > 1) "
            "GROUP BY file ORDER BY face, best DESC, file"
        )
        files = []
        for _, rivals in groupby(claims, lambda claim: claim["face"]):
            first, *others = rivals
            surest, second = logit(np.clip([first["best"], others[0]["best"]], 1e-4, 1 - 1e-4))
            losers = others if surest - second >= np.log(_CLEAR_ODDS) else [first, *others]
            files += [claim["file"] for claim in losers]
        return files

    def withdraw(self, file: str, reason: str) -> None:
        """Take a crop out. Its rows keep their page's answer."""
        self._db.execute(
            "INSERT INTO skipped SELECT page, image, ? FROM faces WHERE file = ?", (reason, file)
        )
        self._db.execute("UPDATE faces SET file = '', photograph = '' WHERE file = ?", (file,))
        self._db.execute("DELETE FROM crops WHERE file = ?", (file,))

    def files(self) -> Iterator[str]:
        return (row[0] for row in self._db.execute("SELECT file FROM crops ORDER BY file"))

    def hash_of(self, file: str) -> str:
        """The SHA-256 of a crop as it was written. Empty if the journal has no such crop."""
        return "".join(self._column("SELECT crop_sha256 FROM crops WHERE file = ?", file))

    def counts(self) -> dict[str, int]:
        queries = {
            "biographies": "SELECT total(is_biography) FROM pages",
            "images": "SELECT total(images) FROM pages",
            "people": "SELECT count(DISTINCT name) FROM crops",
            "crops": "SELECT count(*) FROM crops",
            "skipped": "SELECT count(*) FROM skipped",
        }
        return {name: int(self._column(query)[0]) for name, query in queries.items()}

    def table(self, name: str, columns: list[str]) -> Iterator[pd.DataFrame]:
        """`faces` or `skipped` in the source's order, in one piece at least."""
        query = f"SELECT {', '.join(columns)} FROM {name} ORDER BY rowid"
        return pd.read_sql_query(query, self._db, chunksize=_ROWS_AT_A_TIME)

    def _column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self._db.execute(query, values)]
