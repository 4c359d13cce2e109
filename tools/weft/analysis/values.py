"""What a load or a store moved, as text. The trace has its bits and its size, but no type."""

import numpy as np


def value_text(value: int, size: int) -> str:
    """Bits that make a short decimal are taken for floating point, and huge ones for a pointer."""
    if size >= 4 and abs(value) >> 24:
        real = np.array(value, f"i{size}").view(f"f{size}")[()]
        if 1e-6 < abs(real) < 1e12 and len(str(real).strip("-0.")) <= 1.5 * size:
            return str(real)
    return f"{value:#x}" if abs(value) >> 40 else str(value)
