"""Judges how an answer was reached, from the simulated run alone. No rule reads source text.

evidence.py picks the launches to judge, flow.py and levels.py read one block's trace, and rules/
holds what a lab.toml can ask for. docs/writing-a-lab.md describes each rule.
"""

from reducelab.technique.assessment import assess, dry_sizes, load_rules
from reducelab.technique.evidence import wants_trace
from reducelab.technique.rules.host import exceeds_cap

__all__ = ["assess", "dry_sizes", "exceeds_cap", "load_rules", "wants_trace"]
