"""python -m benchmarks.crawling [manuals] [whole] [hosts] [kills] [pending] [scale] [commands]"""

import sys

from benchmarks.crawling import real_sites, stress

PARTS = {
    "manuals": real_sites.beside_peers,
    "whole": real_sites.beside_wget,
    "commands": real_sites.start_up,
    "hosts": stress.many_hosts,
    "kills": stress.random_kills,
    "pending": stress.millions_pending,
    "scale": stress.ten_times_larger,
}

for name in sys.argv[1:] or PARTS:
    PARTS[name]()
