import argparse
import os
import platform
from importlib.metadata import version

from benchmarks import arithmetic, crowd, frames, live_class, maps, page, real_data, site

SECTIONS = {
    "map": arithmetic.maps,
    "kinds": maps.every_kind,
    "curve": arithmetic.curves,
    "search": arithmetic.searches,
    "size": arithmetic.sizes,
    "data": real_data.through_the_api,
    "page": page.opening_page,
    "site": site.static_site,
    "actions": real_data.through_the_page,
    "large": real_data.large_pages,
    "frames": frames.slowest_frames,
    "crowd": crowd.crowd,
    "class": live_class.live_class,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description="Time KNN Lab beside its peers.")
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all by default")
    chosen = parser.parse_args().sections or list(SECTIONS)
    if unknown := set(chosen) - SECTIONS.keys():
        parser.error(f"no such section: {', '.join(unknown)}")
    versions = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "scikit-learn", "streamlit"))
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, {versions}")
    for name in chosen:
        print(f"\n### {name}\n")
        for number, row in enumerate(SECTIONS[name]()):
            print("|", " | ".join(row), "|", flush=True)
            if number == 0:
                print("|" + "---|" * len(row))


main()
