"""Rings on the points that leave-one-out gets wrong. A click replays one's vote."""

import numpy as np

from knn_lab.figures import style
from knn_lab.figures.style import Trace
from knn_lab.scene import edits
from knn_lab.scene.scene import Scene
from knn_lab.study import curves
from knn_lab.views.view import RowsNear, View

RING = 1.7  # How much further than the pointer's reach a point's ring can lie.


class Mistakes(View):
    name, title, place = "mistakes", "Leave-one-out mistakes", 2
    needs_classes = True

    def over_points(self) -> list[Trace]:
        rows = np.intersect1d(curves.mistakes(self.study), self.map.shown.rows)
        return [self.map.rings(rows, style.ALARM, "octagon-open")]

    def note(self) -> str:
        found, wrong = curves.answers(self.study, on_test=False), len(curves.mistakes(self.study))
        said = f"Leave-one-out gets {wrong:,} of {len(found.rows):,} wrong."
        if len(found.rows) < found.count:
            said += f" The other {found.count - len(found.rows):,} have not been tried."
        return f"{said} Click a red ring to replay its vote."

    def click(self, rows_near: RowsNear, is_query_tool: bool) -> Scene | None:
        rows = rows_near(RING)
        rows = rows[np.isin(rows, curves.mistakes(self.study))]
        if is_query_tool and not len(rows):
            rows = rows_near(1)
        return edits.ask_row(self.scene, int(rows[0])) if len(rows) else None
