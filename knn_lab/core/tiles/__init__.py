"""The map, tile by tile: most cells are proved without being asked, and the rest ask only a few points.

From anywhere in a tile, a point is between a least and a greatest distance. Those bounds sort the
points into the surely kept, the possibly kept and the rest. Where that fixes the answer, the tile is
settled. Elsewhere it is split, and its parts inherit only the possible points, down to single cells.
Every comparison keeps a margin far above rounding, and a cell within it is left for the search.

| `spaces`    | where cells and points lie, as the distance sees them     |
| `tiling`    | splitting tiles, and filling in the map                   |
| `batch`     | many tiles and their candidates, as arrays                |
| `ruler`     | distances raised to their power, and the margins on them  |
| `bounds`    | which points a tile could keep, and which it must         |
| `summaries` | what a map shows of the kept points: a winner, or a mean  |
"""
