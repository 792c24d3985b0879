"""What is known of a risk model beside its arrays: its columns, their ranges, and its source."""

from collections.abc import Sequence

from pydantic import Field

from riskcore.base.notices import Frozen
from riskcore.data.cohort.derived.recipes import Recipe
from riskcore.data.cohort.schema import Column
from riskcore.models.risk.dose_volume import DoseVolume

Value = float | str


class Profile(Frozen):
    """A column in the cohort: its median or commonest level and, for a number, the `ends` of its range."""

    typical: Value | None = None
    low: float | None = None
    high: float | None = None
    whole: bool = False
    #: A few patients lie beyond the ends. This is how far they are likely to, going by the others.
    reach: tuple[float, float] | None = None
    #: Whether some lie far beyond even that, below and above, so that no value there is surely a slip.
    long_tails: tuple[bool, bool] = (False, False)

    @property
    def covered(self) -> tuple[float, float] | tuple[None, None]:
        """The values for which the model needs no warning."""
        if self.low is None or self.high is None:
            return None, None
        return self.reach or (self.low, self.high)


class WorkedExample(Frozen):
    """A patient whose risk a paper gives, and which its equation has been found to give."""

    values: dict[str, Value]
    risk: float
    horizon: float | None = None


class Published(Frozen):
    """Where an equation came from that was not fitted here."""

    source: str = ""
    #: Whom it is for.
    population: str = ""
    examples: tuple[WorkedExample, ...] = ()
    #: Whether its hazard is that of the subdistribution (Fine and Gray 1999), for competing events.
    fine_gray: bool = False


class ModelMetadata(Frozen):
    """Everything about a model that is not an array."""

    #: The predictors and all that the derived ones are computed from, in the cohort's order.
    columns: tuple[Column, ...]
    predictors: tuple[str, ...]
    recipes: tuple[Recipe, ...] = ()
    #: A yes/no outcome has the one horizon None.
    horizons: tuple[float | None, ...]
    #: The cohort's observed risk at each horizon. Empty where there is no cohort.
    average: tuple[float, ...]
    short_form: tuple[str, ...]
    profiles: dict[str, Profile]
    #: Predictors that hang together. Each predictor is in one group.
    groups: tuple[tuple[str, ...], ...]
    #: column -> level -> the values that other inputs always have there (no boost, so no boost dose).
    implied: dict[str, dict[str, dict[str, Value]]]
    published: Published | None = None
    #: For an input, those that are never below it in the cohort. Its bounds are in `profiles`.
    orders: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    #: The inputs that are one organ's dose-volume curve. None where no cohort was asked.
    dose_volumes: tuple[DoseVolume, ...] | None = None
    #: On the scale of age: the inputs that are ages which a patient has passed. None as above.
    past_ages: tuple[str, ...] | None = None
    #: It describes no group of fewer people than this. 0 where it was made without that care.
    fewest_people: int = 0
    #: How many it learnt from, where that was noted.
    people: int | None = None

    @property
    def paper(self) -> Published:
        """What a paper says of the model. It is all empty for one that was fitted here."""
        return self.published or Published()

    @property
    def outside_range(self) -> str:
        """The notice for a value beyond its profile, which is a paper's valid range or else the cohort's."""
        return "out_of_range.valid" if self.published else "out_of_range"

    def labels(self, names: Sequence[str]) -> list[str]:
        """The labels of those of these columns that are predictors."""
        labels = {column.name: column.label for column in self.columns}
        return [labels[name] for name in names if name in self.predictors]
