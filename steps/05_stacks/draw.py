"""Turns what step05 prints, on standard input, into a picture of its stack at each moment."""

import re
import sys

TOP, WIDTH, GUARD_HEIGHT, STACK_HEIGHT = 50, 150, 70, 260


def box(x: int, y: float, height: float, colour: str, label: str, ink: str = "#1b1f24") -> str:
    """One part of a column, or nothing if it is empty."""
    if height == 0:
        return ""
    return (f'<rect x="{x}" y="{y:.0f}" width="{WIDTH}" height="{height:.0f}" fill="{colour}" '
            f'stroke="#59636e"/>' + text(x + WIDTH // 2, y + height / 2 + 5, label, ink))


def text(x: int, y: float, words: str, ink: str = "#1b1f24") -> str:
    """Centred on x."""
    return f'<text x="{x}" y="{y:.0f}" fill="{ink}">{words}</text>'


def column(x: int, moment: str, size: int, used: int) -> str:
    """A stack of `size` KiB, of which `used` have memory, above its guard."""
    touched = STACK_HEIGHT * used / size
    guard = "guard: SIGSEGV" if used == size else "guard"
    return (text(x + WIDTH // 2, TOP - 14, moment)
            + box(x, TOP, touched, "#14427a", f"{used} KiB of memory", "#ffffff")
            + box(x, TOP + touched, STACK_HEIGHT - touched, "#ffffff", "only addresses")
            + box(x, TOP + STACK_HEIGHT, GUARD_HEIGHT, "#f3b6b0", guard))


def main() -> None:
    """Writes SVG to standard output."""
    moments = re.findall(r"(.*): +(\d+) KiB of addresses, +(\d+) KiB", sys.stdin.read())
    if not moments:
        sys.exit("draw.py: expected the output of step05")
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{110 + 180 * len(moments)}" '
          'height="400" font-family="DejaVu Sans, sans-serif" font-size="14" text-anchor="middle">')
    print('<rect width="100%" height="100%" fill="#ffffff"/>')
    for y, words in ((5, "high"), (110, "frames"), (130, "grow"), (150, "down ↓"),
                     (STACK_HEIGHT + 5, "low")):
        print(text(60, TOP + y, words))
    for number, (moment, size, used) in enumerate(moments):
        print(column(110 + 180 * number, moment, int(size), int(used)))
    print("</svg>")


if __name__ == "__main__":
    main()
