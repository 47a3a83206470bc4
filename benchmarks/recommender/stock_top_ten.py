"""From a file to top 10s with stock Surprise. Lists for a sample, and writes what the rest would take."""

import heapq
import sys
import time
from pathlib import Path

from surprise import SVD, Dataset, Reader

ONE_USER_IN = 20

if __name__ == "__main__":
    reader = Reader(line_format="user item rating timestamp", sep=",", skip_lines=1)
    trainset = Dataset.load_from_file(sys.argv[1], reader).build_full_trainset()
    algorithm = SVD().fit(trainset)
    items = [trainset.to_raw_iid(item) for item in trainset.all_items()]
    wall, cpu = time.perf_counter(), time.process_time()
    for user in trainset.all_users()[::ONE_USER_IN]:
        seen, name = {item for item, _ in trainset.ur[user]}, trainset.to_raw_uid(user)
        predictions = algorithm.test((name, raw, 0) for item, raw in enumerate(items) if item not in seen)
        print(name, heapq.nlargest(10, ((prediction.est, prediction.iid) for prediction in predictions)))
    spent = time.perf_counter() - wall, time.process_time() - cpu
    Path(sys.argv[2]).write_text(" ".join(str((ONE_USER_IN - 1) * seconds) for seconds in spent))
