"""Changes to a study's list of views for its meeting."""

from riskcore.base.errors import RiskcoreError
from riskcore.store.folders import update
from riskcore.store.kept_view import KeptView
from riskcore.store.records import Record

MOST_VIEWS = 30


def add_view(study_id: str, view: KeptView) -> None:
    def added(record: Record) -> dict[str, object]:
        if len(record.meeting) >= MOST_VIEWS:
            raise RiskcoreError(f"A meeting holds {MOST_VIEWS} views. Remove one on the Meeting page first.")
        return {"meeting": (*record.meeting, view)}

    update(study_id, added)


def change_view(study_id: str, view_id: str, **fields: object) -> None:
    def changed(view: KeptView) -> KeptView:
        return view.model_copy(update=fields) if view.id == view_id else view

    update(study_id, lambda record: {"meeting": tuple(map(changed, record.meeting))})


def move_view(study_id: str, view_id: str, by: int) -> None:
    """Move a view later in the list by so many places, or earlier."""

    def moved(record: Record) -> dict[str, object]:
        views = list(record.meeting)
        for at in [at for at, view in enumerate(views) if view.id == view_id]:
            views.insert(max(at + by, 0), views.pop(at))
        return {"meeting": tuple(views)}

    update(study_id, moved)


def remove_view(study_id: str, view_id: str) -> None:
    update(study_id, lambda record: {"meeting": tuple(v for v in record.meeting if v.id != view_id)})
