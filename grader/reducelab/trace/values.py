"""A trace holds raw bits. These turn them back into the lab's numbers."""

import struct

_FORMATS = {"int": "<i", "unsigned": "<I", "long long": "<q", "float": "<f", "double": "<d"}
TRACED_BYTES = 8  # of each lane's access; the rest of a wider one is not recorded


def element_size(element: str) -> int:
    return struct.calcsize(_FORMATS[element])


def show_bits(bits: int, size: int, element: str) -> str:
    """`size` bytes as the lab's element if they are one, and otherwise as an unsigned integer."""
    bits &= (1 << 8 * size) - 1
    if size != element_size(element):
        return str(bits)
    (value,) = struct.unpack(_FORMATS[element], bits.to_bytes(size, "little"))
    return f"{value:.7g}" if isinstance(value, float) else str(value)
