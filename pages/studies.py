"""What have I got? Start a study, open an example, import one."""

from riskcore.actions import jobs
from riskcore.ui import show, studies, study_list

show.answer("Turn a spreadsheet of patients into an honestly validated risk of a rare outcome, without code.")
studies.ways_to_start()
study_list.study_list()
jobs.keep_warm()
