"""A lab is data: a folder with a starter, a lesson and a lab.toml like this one.

    format = 1
    title = "Odd block counts"
    type = "float"                    # int, long long, float, double
    operation = "sum"                 # sum (the default), min, max, dot
    shape = "plain"                   # the signature: plain (the default), weighted, rows
    point = ["results"]               # parts or groups that must pass before all marks count
    starter_fails = ["odd-blocks"]    # until then only these earn marks; the default is `point`
    starter_findings = ["wrong-result"]   # what `verify` expects the starter to be told
    libraries = []                    # cub-warp, cub-block, cub-device, thrust
    bandwidth = "solution"            # marked against: solution (the default), cub, none
    reproducible = false              # the same bits under any schedule and on any device
    capped_grid = false               # adds a dry call with a huge n, and a case past the cap
    standard_cases = true             # the groups of standard_cases.toml come first

    [[cases]]                         # a group; one named as a standard group replaces it
    name = "odd-blocks"
    sizes = [25000, 200000]           # simulated, and also run on a GPU
    drawn_from = [2000, 6000]         # one more size, which the seed picks from this range
    gpu_sizes = [16777217]            # too long to simulate
    inputs = ["mixed"]                # mixed (the default), positive, negative, rounding

    [[technique]]                     # read by reducelab.technique
    rule = "no-bank-conflicts"

    [hints]                           # by rule, race pattern or finding kind; three at most
    default = ["What is 13 / 2?"]
    wrong-result = ["Try `reducelab check --n 25000 --trace`."]

The solution of labs/NAME is in solutions/NAME beside labs/, or else in labs/NAME/solution.
"""

from reducelab.lab.catalog import all_labs, find_lab, select_labs
from reducelab.lab.loader import load_lab
from reducelab.lab.model import GATE_GROUP, CaseGroup, Lab

__all__ = ["GATE_GROUP", "CaseGroup", "Lab", "all_labs", "find_lab", "load_lab", "select_labs"]
