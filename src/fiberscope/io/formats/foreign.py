"""Formats that are not read. Each is refused by its name, before it can pass for a table."""

import re

from fiberscope.errors import InputError

SAVE_AS_ADVICE = "Save the table as CSV or xlsx."
_FROM_GEPHI = "Open it in Gephi, and export it as GraphML."
_HDF5 = rb"\x89HDF"
BIOM = re.compile(
    rb'(?s)\{.*?("Biological Observation Matrix|"matrix_element_type"|biom-format)|'
    + _HDF5
    + rb".*?biom-format"
)

# The file's name or its first bytes; what it is; and how to convert it.
_FORMATS = [
    (
        r"\.biom",
        BIOM.pattern,
        "a BIOM table",
        "Convert it with: biom convert -i table.biom -o table.tsv --to-tsv",
    ),
    (
        r"\.qza",
        b"",
        "a QIIME 2 artifact",
        "Unpack it with qiime tools export, and convert its table with biom convert --to-tsv.",
    ),
    (
        r"\.##[dh]",
        rb"(?i)dl[\s,]+(n|nr|nc|nm|format)\s*[=,\s]\s*(\d|full|edge|node|upper|lower)",
        "in UCINET DL format",
        "In UCINET, export it to Excel or as a Pajek file.",
    ),
    (r"\.vna", rb"(?i)\*(node|tie) data", "in NetDraw's VNA format", _FROM_GEPHI),
    (r"\.gexf", rb"(?s)<.{0,500}?gexf\b", "in GEXF format", _FROM_GEPHI),
    (r"\.gdf", rb"(?i)nodedef>", "in GDF format", _FROM_GEPHI),
    (
        r"\.(dot|gv)",
        rb"(strict\s+)?(di)?graph\b[^\n\[,;]{0,80}\s*\{",
        "in Graphviz DOT format",
        _FROM_GEPHI,
    ),
    (r"\.sif", b"", "in Cytoscape's SIF format", "In Cytoscape, export the network as GraphML."),
    (
        r"\.(adjlist|lgl)",
        b"",
        "an adjacency list",
        "Save it as an edge list, with a source and a target on each line.",
    ),
    (
        "",
        rb"\S+ \S+ \{'",
        "a NetworkX edge list with attributes in braces",
        "Write it with networkx.write_weighted_edgelist, or pass the graph itself.",
    ),
    (
        "",
        rb"RD[XA]\d|X\n\x00",
        "an R data file",
        "Load it in R, and write the table with write.csv.",
    ),
    (
        "",
        rb"(?s)PK\x03\x04.{26}mimetypeapplication/vnd\.oasis",
        "an OpenDocument file",
        SAVE_AS_ADVICE,
    ),
    ("", rb"\xd0\xcf\x11\xe0", "an old or password-protected Excel workbook", SAVE_AS_ADVICE),
    ("", rb"MATLAB \d", "a MATLAB file", "In MATLAB, write the table with writematrix."),
    ("", rb"\x93NUMPY", "a NumPy file", "Pass the array that numpy.load returns."),
    ("", rb"PAR1[\x00-\x08\x15]", "a Parquet file", SAVE_AS_ADVICE),
    ("", _HDF5, "an HDF5 or NetCDF file", SAVE_AS_ADVICE),
    ("", rb"%PDF", "a PDF document", SAVE_AS_ADVICE),
    ("", rb"\x89PNG|\xff\xd8\xff", "an image", SAVE_AS_ADVICE),
    ("", rb'\{\s*"|\[\s*[\[{]', "JSON", SAVE_AS_ADVICE),
    ("", rb"(?is)<(\?xml|!doctype|html)(?!.*graphml)", "XML or HTML", SAVE_AS_ADVICE),
]
SIGNATURE_BYTES = 2**16


def refuse_foreign(content: bytes, name: str) -> None:
    """Refuse a file in a format that is known but not read."""
    start = content[:SIGNATURE_BYTES].removeprefix(b"\xef\xbb\xbf").lstrip()
    for suffix, signature, what, advice in _FORMATS:
        if (suffix and re.search(rf"(?i){suffix}(\.gz)?$", name)) or (
            signature and re.match(signature, start)
        ):
            raise InputError(f"The file is {what}, which cannot be read. {advice}")
