"""Rings on the points that leave-one-out gets wrong. A click replays one's vote."""

from math import ceil

import numpy as np

from knn_lab.core.arrays import Array
from knn_lab.data.records import name_of
from knn_lab.figures import keys, style
from knn_lab.figures.keys import Key
from knn_lab.figures.markup import Html, button, tag
from knn_lab.figures.style import Trace
from knn_lab.scene import edits
from knn_lab.scene.scene import Scene
from knn_lab.study import curves
from knn_lab.views.view import RowsNear, View

MAX_BUTTONS = 40
RING = 1.7  # How much further than the pointer's reach a point's ring can lie.


class Mistakes(View):
    name, title, place = "mistakes", "Leave-one-out mistakes", 2
    needs_map = False

    def rows(self) -> Array:
        """Values are never quite right, so there the worst tenth count."""
        if self.study.data.classes:
            return curves.mistakes(self.study)
        found = curves.answers(self.study, on_test=False)
        errors = np.abs(found.predicted - self.study.sample.y[found.rows])
        return found.rows[np.argsort(-errors, kind="stable")[: min(ceil(len(errors) / 10), np.count_nonzero(errors))]]

    def over_points(self) -> list[Trace]:
        return [self.map.rings(np.intersect1d(self.rows(), self.map.shown.rows), style.ALARM, "octagon-open")]

    def keys(self) -> list[Key]:
        return [keys.ring("Mistake" if self.study.data.classes else "Large error", style.ALARM)]

    def note(self) -> str:
        found, wrong = curves.answers(self.study, on_test=False), len(self.rows())
        said = f"Leave-one-out gets {wrong:,} of {len(found.rows):,} wrong."
        if not self.study.data.classes:
            said = f"These are the {wrong:,} largest of {len(found.rows):,} leave-one-out errors."
        if len(found.rows) < found.count:
            said += f" The other {found.count - len(found.rows):,} have not been tried."
        return (
            f"{said} Click {'a red ring' if self.scene.board == 'map' else 'one'} to replay its vote."
            if wrong
            else said
        )

    def details(self) -> list[Html]:
        """Without a map, there are no rings to click."""
        if self.scene.board == "map":
            return []
        data, rows = self.study.data, np.sort(self.rows())
        buttons = [
            button(
                name_of(data, row),
                {"type": "control", "name": "row", "value": int(data.rows[row])},
                aria_pressed=str(row == self.scene.hidden).lower(),
            )
            for row in rows[:MAX_BUTTONS].tolist()
        ]
        return [tag("div", *buttons, "…" if len(rows) > MAX_BUTTONS else "", css="knn-choices")]

    def click(self, rows_near: RowsNear, is_query_tool: bool) -> Scene | None:
        if not len(rows := rows_near(RING)):
            return None
        rows = rows[np.isin(rows, self.rows())]
        if is_query_tool and not len(rows):
            rows = rows_near(1)
        return edits.ask_row(self.scene, int(rows[0])) if len(rows) else None
