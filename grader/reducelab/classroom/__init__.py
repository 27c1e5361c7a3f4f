"""Grading a whole class. docs/instructors/ is the manual.

pipeline.py     `reducelab grade`, step by step
submissions/    a download from Canvas or Moodle, or a folder per student, to (student, lab, file)
grading/        each file to a stored result: on this machine's cores, its GPU, or Slurm
marks.py        results, lateness and overrides to marks
rosters/        the gradebook's own CSV, filled in
reports/        grades.csv, the feedback pages and the class page
gradescope/     the autograder zip, and what it runs
"""
