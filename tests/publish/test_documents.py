import json
import re

from tests.crawls import ROOT
from webmine.publish.documents import index_definition
from webmine.search.weights import Weights


def test_the_documented_query_weighs_fields_as_our_own_ranking_does():
    query = json.loads(re.search(r"```json\n(.*?)```", (ROOT / "docs/publish.md").read_text(), re.DOTALL)[1])
    fields = [field.partition("^") for field in query["query"]["bool"]["must"]["combined_fields"]["fields"]]
    documented = {name: float(weight or 1) for name, _, weight in fields}
    assert documented.keys() <= index_definition(1)["mappings"]["properties"].keys()
    documented["url"] = documented.pop("url_words")
    # OpenSearch takes no weight below 1.
    assert documented == {name: weight for name, weight in Weights().fields.items() if weight >= 1}
