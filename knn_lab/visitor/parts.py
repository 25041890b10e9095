"""A picture's named parts, each with the frame in which it last changed, so that only changes need be sent."""

from typing import Any


class Parts:
    def __init__(self) -> None:
        self._parts: dict[str, tuple[int, Any]] = {}

    def update(self, parts: dict[str, Any], serial: int) -> None:
        """A part that is left out becomes None."""
        changed = [
            name
            for name in parts.keys() | self._parts.keys()
            if name not in self._parts or self._parts[name][1] != parts.get(name)
        ]
        self._parts |= {name: (serial, parts.get(name)) for name in changed}

    def since(self, serial: int) -> dict[str, Any]:
        return {name: value for name, (changed, value) in self._parts.items() if changed > serial}
