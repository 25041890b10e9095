"""The scene while the class guesses. It takes the place of any view, so none can give the answer away."""

from knn_lab.figures import panels
from knn_lab.figures.charts import Chart
from knn_lab.figures.markup import Html, button, join
from knn_lab.views.view import View


class Concealed(View):
    name = ""  # It is in no list.
    verdict = None
    shows_regions = False

    def chart(self) -> Chart:
        return Chart(Html())

    def side(self) -> dict[str, Html]:
        show = button("Show the answer", {"type": "press", "button": "conceal"}, id="knn-reveal")
        return {
            "html:verdict": join(["What is your guess?", show]),
            "html:detail": panels.hidden_note(self.study, None),
        }
