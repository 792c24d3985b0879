"""What the Patient page and the calculator both say, written once.

Python says `Sentence.RISK(will=...)`, and the calculator's script `say("RISK", {will})`. A sentence is whole,
and each blank has a plain name and no format, since numbers are spelled before they are put in.
"""

from enum import Enum


class Sentence(Enum):
    def __call__(self, **blanks: object) -> str:
        return str(self.value).format(**blanks)

    # Counts and lists
    IN_100 = "{number} in 100"
    FEWER_THAN_1 = "fewer than 1"
    MORE_THAN_99 = "more than 99"
    FROM_TO = "{low} to {high}"
    AND = "{first} and {last}"
    AND_MORE = "{first} and {number} more"

    # A value that is typed
    UNKNOWN_VALUE = "unknown"
    NOT_A_NUMBER = "{label}: “{text}” is not a number. Type one, or clear the field."
    EITHER_MARK = "{label}: “{text}” could be {whole} or {decimal}. Type one of those."
    ONLY_A_BOUND = (
        "{label}: “{text}” is only a bound, and no detection limit. Type the value, or clear the field."
    )
    NOT_A_DATE = "{label}: “{text}” is not a date such as 2020-04-23."
    NEVER_SEEN = "{label}: the model never saw “{text}”. Check its spelling, or clear the field."
    IMPOSSIBLE = "{label} of {text} {why}. Correct it, or clear the field."
    AGES_OUT_OF_ORDER = "“{later}” ({later_age}) is below “{first}” ({first_age}). Correct one of them."

    # The form
    UNKNOWN = "Unknown"
    NO_CHANGE = "No change"
    FOLLOWS = "Follows: {value}"
    COMPUTED = "Computed for you. {values}."
    MOVE_LINKED = "Move linked inputs too"
    WHY_LINKED = (
        "Inputs that go together in the cohort, such as doses to one organ, rarely change alone. Unknown"
        " inputs are always estimated afresh."
    )
    ENTER_ANY = "Enter what you know about the patient to see the risk. Anything can be left unknown."
    ENTER_MORE = "What you have entered does not count yet: what is computed from it needs other inputs too."
    ENTER_ALL = "Enter {inputs} to see the risk. This equation needs every input."

    # The risk
    THIS_PATIENT = "This patient"
    BY_AGE = "{event} by age {age}"
    RISK = "{will} in 100 patients like this one will have {outcome}, and {will_not} will not."
    RISK_TO_COME = (
        "{will} in 100 patients like this one, event-free so far, will have {outcome}, and {will_not} will"
        " not."
    )
    BOTH_WAYS = "{will} will, {will_not} will not"
    ICONS = "{will} in 100 will, {will_not} will not"
    INTERVAL = "A model built on another sample of patients would likely say {ends}."
    INTERVAL_OF_BEST = (
        "The best single estimate is {best}. A model built on another sample of patients would likely put"
        " that estimate at {ends}."
    )
    VAGUE = "The unknown inputs could move this risk a lot, so a span is shown."
    WORTH_FINDING = "Most worth finding out: {inputs}."
    BAND = "With plausible unknowns"

    # The cut-off
    EITHER_SIDE = "Could be on either side of {cutoff}."
    OVER = "Over {cutoff}."
    JUST_OVER = "Just over {cutoff}."
    UNDER = "Under {cutoff}."
    JUST_UNDER = "Just under {cutoff}."
    ACTION = "Agreed action: {action}"
    ACTION_IF = "If over it, the agreed action: {action}"
    ACTION_UNDER = "Agreed action under {plans}: {action}"
    ACTION_UNDER_IF = "If over it, the agreed action under {plans}: {action}"

    # Another plan
    PRESENT_PLAN = "Present plan"
    THE_PRESENT_PLAN = "the present plan"
    COMPARISON = (
        "Of 100 patients like this one, {will} will have {outcome} under the present plan, against {others}."
    )
    COMPARISON_TO_COME = (
        "Of 100 patients like this one, event-free so far, {will} will have {outcome} under the present plan,"
        " against {others}."
    )
    UNDER_PLAN = "{will} under {plan}"
    MORE = "{number} more"
    FEWER = "{number} fewer"
    SAME = "About the same."
    DIFFERENCE = "{change} in 100."
    ROUGH_DIFFERENCE = "About {change} in 100."
    EXACT_DIFFERENCE = "More exactly, {change} (95% interval {low} to {high})."

    # In the calculator alone
    OTHER_PLAN = "Other plan"
    THE_OTHER_PLAN = "the other plan"
    CHANGE = "{label}: from {before} to {after}"
    CHANGE_OF_ESTIMATE = "{label}: from an estimated {before} to {after}"
    ONE_FOLLOWED = "1 linked input followed"
    FOLLOWED = "{number} linked inputs followed"
    ONE_ESTIMATED = "1 of the {all} inputs is unknown, and estimated from the others."
    ESTIMATED = "{number} of the {all} inputs are unknown, and estimated from the others."
    GIVEN = "{number} of {all}"
    NOT_GIVEN = "Not given"
    REMOVE = "Remove {label}"
    UNFINISHED_DATE = "{label}: finish the date, or clear it."
    COUNTS_AS_UNKNOWN = "“{text}” counts as unknown."
    TAKEN_AS_UNKNOWN = "{fault} It was taken as unknown."
    NO_SUCH_INPUT = "“{name}” is no input of this model, and is not used."
    CURVE = "The risk over time. The table below has its numbers."
    NO_RISK_YET = "No risk yet"
    NO_RISK = "No risk"
    FAILED = "The risk could not be worked out for these values."
    FAILED_CHECK = (
        "This calculator did not give its check patients the risks that the study gave them, so it shows no"
        " risk. The file may be damaged, or the browser too old. Try another browser, or ask for a new copy."
    )
