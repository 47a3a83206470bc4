"""What the HTML standard says of tags: their families, and how a start tag is written."""


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


VOID = _names("area base basefont br col embed frame hr img input keygen link meta param source track wbr")
RAW_TEXT = _names("iframe noembed noframes script style textarea title xmp")
FORMATTING = _names("a b big code em font i nobr s small strike strong tt u")
ROOTS = _names("body html")
FOREIGN = _names("math svg")  # in these, no text is raw
LEAVES_FOREIGN = _names(  # any other start tag there opens an element, whatever it does in HTML
    "b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img li listing"
    " menu meta nobr ol p pre ruby s small span strike strong sub sup table tt u ul var"
)
SVG_SHAPES = _names("circle ellipse line path polygon polyline rect stop use")
CELLS = _names("caption td th")
TABLES = _names("table template")
TABLE_PARTS = CELLS | _names("colgroup tbody tfoot thead tr")
SCOPES = CELLS | TABLES | _names("applet desc foreignobject marquee mi mtext object select")
BLOCKS = (TABLE_PARTS | SCOPES) | _names(
    "address article aside blockquote button center dd details dir div dl dt fieldset figcaption figure"
    " footer form h1 h2 h3 h4 h5 h6 header hgroup li listing main menu nav noscript ol p pre section"
    " summary ul"
)
CLOSES_ITS_LIKE = TABLE_PARTS | _names("a dd dt li nobr optgroup option p rp rt")

MAX_ATTRIBUTES = 1000
VALUE = r"""(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?+"""
ATTRIBUTE = rf"[\s/]*+[^\s/>][^\s/>=]*+{VALUE}"
ATTRIBUTES = rf"(?:{ATTRIBUTE}){{0,{MAX_ATTRIBUTES}}}+[\s/]*+"
RAW_TEXT_START = rf"(?P<raw>{'|'.join(sorted(RAW_TEXT))})(?=[\s/>]){ATTRIBUTES}"
RAW_TEXT_CONTENT = r"(?P<content>(?:[^<]++|<(?!/(?P=raw)[\s/>]))*+)"


def copying_cost(attribute_characters: int) -> int:
    """Of opening a formatting element again, in tags."""
    return 1 + attribute_characters // 100
