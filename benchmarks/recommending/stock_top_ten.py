"""From a file to every user's top 10 with stock Surprise, by the recipe in its FAQ."""

import heapq
import json
import sys
from collections import defaultdict

from surprise import SVD, Dataset, Reader

if __name__ == "__main__":
    reader = Reader(line_format="user item rating timestamp", sep=",", skip_lines=1)
    trainset = Dataset.load_from_file(sys.argv[1], reader).build_full_trainset()
    top = defaultdict(list)
    for user, item, _, estimate, _ in SVD().fit(trainset).test(trainset.build_anti_testset()):
        top[user].append((estimate, item))
    for user, scored in top.items():
        print(json.dumps({"user": user, "items": heapq.nlargest(10, scored)}))
