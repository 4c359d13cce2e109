"""Prints tools/weft/trace/declared.py: what a header declares in weft::trace, as Python.

It runs in gdb, on the header compiled with its debug information, so every number and layout is
the compiler's. `make trace-format` calls it.
"""

import gdb

NAMESPACE = "weft::trace::"
SPELLINGS = {"switch_to": "switch"}  # C++ has that word for itself.
HEAD = '''\
"""What src/weft/trace/format.hpp declares. Do not edit: `make trace-format` writes this file."""

from enum import IntEnum
'''


def python_name(name: str) -> str:
    """'POLL_END' for weft::trace::Kind::poll_end."""
    last = name.rpartition("::")[2]
    return SPELLINGS.get(last, last).upper()


def constant(symbol: gdb.Symbol) -> str:
    """An integer, or an array of characters as bytes."""
    value = symbol.value()
    is_text = symbol.type.code == gdb.TYPE_CODE_ARRAY
    literal = value.string(length=symbol.type.sizeof).encode() if is_text else int(value)
    return f"{python_name(symbol.name)} = {literal!r}\n"


def enum(kind: gdb.Type) -> str:
    """An enum, as an IntEnum."""
    members = (f"    {python_name(field.name)} = {field.enumval}\n" for field in kind.fields())
    return f"\n\nclass {kind.name.removeprefix(NAMESPACE)}(IntEnum):\n{''.join(members)}"


def numpy_type(kind: gdb.Type) -> str:
    """Text for an array of char, raw bytes for another array, or else an unsigned integer."""
    if kind.code == gdb.TYPE_CODE_ARRAY:
        return f"{'S' if kind.target().name == 'char' else 'V'}{kind.sizeof}"
    return f"<u{kind.sizeof}"


def struct(kind: gdb.Type) -> str:
    """A struct, as the argument of numpy.dtype."""
    assert kind.sizeof == sum(field.type.sizeof for field in kind.fields()), f"{kind} has padding"
    fields = (f"    {field.name, numpy_type(field.type)},\n" for field in kind.fields())
    return f"\n\n{python_name(kind.name)}_FIELDS = [\n{''.join(fields)}]\n"


def main() -> None:
    """Constants, enums and structs, each in the header's order."""
    unit = gdb.lookup_global_symbol("main").symtab
    named = {symbol.name: symbol for symbol in (*unit.global_block(), *unit.static_block())
             if symbol.name.startswith(NAMESPACE) and symbol.name.count("::") == 2}
    symbols = sorted(named.values(), key=lambda symbol: (symbol.line, symbol.name))
    types = [symbol.type for symbol in symbols if symbol.addr_class == gdb.SYMBOL_LOC_TYPEDEF]
    print(HEAD)
    print(*(constant(symbol) for symbol in symbols if symbol.is_constant or symbol.is_variable),
          *(enum(kind) for kind in types if kind.code == gdb.TYPE_CODE_ENUM),
          *(struct(kind) for kind in types if kind.code == gdb.TYPE_CODE_STRUCT), sep="", end="")


main()
