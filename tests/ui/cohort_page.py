"""The Cohort page as a user works it: by the words on the screen."""

import html
import re

from riskcore import store
from riskcore.actions.jobs import drafts
from riskcore.ui.cohort.stages import Stages


def plain(text):
    return re.sub(r"\\(.)", r"\1", text).replace("\u2060", "")


class CohortPage:
    def __init__(self, visit, **link):
        self.visit, self.app, self.opened = visit, visit("cohort", **link), set()

    @classmethod
    def of(cls, visit, source, name="cohort.csv"):
        """The page after uploading a data frame, or bytes."""
        data = source if isinstance(source, bytes) else source.to_csv(index=False).encode()
        return cls(visit).upload(name, data)

    @property
    def id(self):
        (study_id,) = store.ids()
        return study_id

    @property
    def stages(self):
        """The draft as it is on disk."""
        return Stages(self.id, drafts.load(self.id))

    def run(self):
        for label in self.opened:
            self.app.session_state[f"view/{self.id}/fold/{label}"] = True
        self.app.run()
        assert not self.app.exception
        assert not any("Something went wrong" in text for text in self.texts("error"))
        return self

    def upload(self, name, data):
        self.app.file_uploader[0].set_value((name, data, "application/octet-stream"))
        return self.run()

    def reloaded(self):
        return CohortPage(self.visit, study=self.id)

    def unfold(self, label):
        self.opened.add(label)
        return self.run()

    def view(self, step):
        return self.set("View", step)

    def widgets(self, label):
        found = (each for each in self.app.main if hasattr(each, "set_value"))
        return [each for each in found if plain(getattr(each, "label", "")).startswith(label)]

    def widget(self, label, nth=0):
        found = self.widgets(label)
        return ([each for each in found if plain(each.label) == label] or found)[nth]

    def set(self, label, value, nth=0):
        widget = self.widget(label, nth)
        widget.set_value(str(value) if widget.type == "text_input" else value)
        return self.run()

    def click(self, label, nth=0):
        self.widget(label, nth).click()
        return self.run()

    def texts(self, kind):
        return [plain(each.value) for each in self.app.get(kind)]

    def says(self, kind, words):
        return any(words in text for text in self.texts(kind))

    @property
    def html(self):
        return "".join(each.proto.body for each in self.app.get("html"))

    @property
    def answer(self):
        return html.unescape(re.search('<p class="answer">(.*?)</p>', self.html)[1])

    @property
    def can_run(self):
        return not self.widget("Run the study").disabled
