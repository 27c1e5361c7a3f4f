"""PTX keeps no parameter names, so the simulator says `argument_2`. The source knows better."""

import re
from dataclasses import replace

from reducelab.findings import Finding
from reducelab.toolchain.source import Source

_BRACKETED = re.compile(r"<[^<>]*>|\[[^][]*\]")
_LAST_WORD = re.compile(r"[\s*&](\w+)\s*(?:=.*)?$", re.S)


def _parameter_name(parameters: str, position: int) -> str | None:
    while _BRACKETED.search(parameters):
        parameters = _BRACKETED.sub(" ", parameters)
    declarations = parameters.split(",")
    word = _LAST_WORD.search(declarations[position]) if position < len(declarations) else None
    return word[1] if word else None


def name_argument(finding: Finding, source: Source) -> Finding:
    """Leaves the finding alone unless every definition of its kernel agrees on the name."""
    array, kernel = finding.details.get("array"), finding.details.get("kernel")
    numbered = re.fullmatch(r"argument_(\d+)", array or "")
    if not numbered or not kernel:
        return finding
    definition = rf"\b{re.escape(kernel)}\s*\(([^()]*)\)\s*\{{"
    definitions = re.findall(definition, "\n".join(source.code_lines))
    names = {_parameter_name(parameters, int(numbered[1]) - 1) for parameters in definitions}
    if len(names) != 1 or not (name := names.pop()):
        return finding
    message = finding.message.replace(f"{array}[", f"{name}[")
    return replace(finding, message=message, details={**finding.details, "array": name})
