"""A complete data set, as `mine` returns it."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from facelib.cells import TRUTH
from facelib.errors import InputError
from facelib.faces.crawl import BOX
from facelib.faces.pose import POSES
from facelib.files import PathLike, read_csv
from facelib.mined.display import Sample, overview, summary
from facelib.mined.harvest import COLUMNS, SKIPPED_COLUMNS
from facelib.mined.record import FACES, SKIPPED, read_record
from facelib.mined.sources import Source
from facelib.mined.statistics import GROUPS, groups_of, statistics
from facelib.pairs import draw_pairs
from facelib.search.features import as_count

_YES_OR_NO = {"is_subject": int, "close_call": bool}
_TYPES = dict.fromkeys(BOX, int) | {"score": float} | _YES_OR_NO


class MinedDataset:
    """The faces that `mine` wrote into ``folder``. A notebook shows its counts and a few people.

    It reads `faces.csv` again whenever that has changed, so corrections reach every table.
    """

    def __init__(self, folder: PathLike, source: Source | None = None) -> None:
        self.folder = Path(folder).expanduser().absolute()
        record, self._source = read_record(self.folder), source
        if record.counts is None:
            raise InputError(f"{folder} is not complete; repeat the call of `mine` that began it")
        self.counts = record.counts
        """As mined: the biographies and images read, the people and crops, and the rows skipped."""
        self._stamp: tuple[int, ...] = ()

    @property
    def faces(self) -> pd.DataFrame:
        """A row per face of `min_size` or more. `file` is a subject's crop, or else empty."""
        info = (self.folder / FACES).stat()
        if (stamp := (info.st_size, info.st_mtime_ns, info.st_ctime_ns)) != self._stamp:
            self._faces, self._stamp = _read_faces(self.folder / FACES), stamp
        return self._faces

    @cached_property
    def skipped(self) -> pd.DataFrame:
        """`page`, `image` and `reason`. The image is empty where a whole page gave no subject."""
        return read_csv(self.folder / SKIPPED, SKIPPED_COLUMNS).reset_index(drop=True)

    @property
    def statistics(self) -> pd.DataFrame:
        """The paper's Table 1 in the first two rows, and the foot of its Table 2 in the others."""
        return statistics(self.faces)

    def pairs(self, n: int, seed: int = 0) -> pd.DataFrame:
        """Up to ``n`` pairs of crops for `Verifier`: `first`, `second`, `same`, `poses`, `fold`.

        Half show one person. No person is in two folds, and no pair lies in one photograph.
        """
        from facelib.verify.svm import POSE_PAIRS, pose_pair  # scikit-learn would slow workers.

        as_count(n, "`n`")
        crops = self._crops()
        pairs = draw_pairs(crops["name"], crops["photograph"], n, seed)
        rows = pairs[["first", "second"]].to_numpy()
        poses = pd.Categorical(crops["pose"], POSES).codes[rows]
        pairs.insert(3, "poses", np.array(POSE_PAIRS)[pose_pair(poses)])
        paths = crops["path"].to_numpy()
        return pairs.assign(first=paths[rows[:, 0]], second=paths[rows[:, 1]])

    def sample(self, n: int, seed: int = 0) -> Sample:
        """``n`` pages to check, drawn evenly from the paper's groups by their number of faces."""
        as_count(n, "`n`")
        faces = self.faces.assign(group=pd.Categorical(groups_of(self.faces), GROUPS))
        pages = faces.drop_duplicates("page").sample(frac=1, random_state=seed)
        turn = pages.groupby("group", observed=True).cumcount()
        chosen = faces[faces["page"].isin(pages["page"][turn.sort_values(kind="stable").index[:n]])]
        chosen = chosen.sort_values("group", kind="stable")
        return Sample(chosen.astype({"group": str}), self.folder, self._source)

    def _crops(self) -> pd.DataFrame:
        """A row for each crop that the user has neither deleted nor marked as somebody else."""
        rows = self.faces[self.faces["file"] != ""]
        rows = rows[~rows["file"].isin(rows["file"][rows["is_subject"] == 0])]
        rows = rows.drop_duplicates(["file", "name"]).drop_duplicates("file", keep=False)
        paths = [self.folder / file for file in rows["file"]]
        rows = rows.assign(path=list(map(str, paths)))
        return rows.loc[[path.is_file() for path in paths]]

    def __repr__(self) -> str:
        return f"<MinedDataset: {summary(self.counts)}>"

    def _repr_html_(self) -> str:
        return overview(self.counts, self.statistics, self._crops())


def _read_faces(path: Path) -> pd.DataFrame:
    table = read_csv(path, COLUMNS)
    for column, kind in _TYPES.items():
        if column in _YES_OR_NO:
            values = table[column].str.lower().map(TRUTH)
            _check_cells(path, table[column], values.notna(), "0 or 1")
        else:
            values = pd.to_numeric(table[column].str.replace(",", "."), errors="coerce")
            _check_cells(path, table[column], np.isfinite(values), "a number")
        table[column] = values.astype(kind)
    table["pose"] = table["pose"].str.lower()
    _check_cells(path, table["pose"], table["pose"].isin(POSES), " or ".join(POSES))
    return table.reset_index(drop=True)


def _check_cells(path: Path, cells: pd.Series, right: pd.Series, wanted: str) -> None:
    if not right.all():
        line = right.idxmin()
        raise InputError(f"{path}, line {line}: {cells.name} must be {wanted}, not {cells[line]!r}")
