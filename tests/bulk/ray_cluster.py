"""Two real Ray nodes on the loopback address, until standard input closes."""

import sys

from ray.cluster_utils import Cluster

from bioner_core.bulk.on_ray import kept_on_this_machine

with kept_on_this_machine():
    cluster = Cluster()
    cluster.add_node(num_cpus=1, include_dashboard=False)
    cluster.add_node(num_cpus=1)
    print(cluster.address, flush=True)
    sys.stdin.read()
    cluster.shutdown()
