"""What the name of a column says about it, and finding the column that a user means."""

import re
from collections.abc import Sequence
from enum import Flag, auto
from functools import lru_cache
from itertools import product
from numbers import Integral
from typing import Literal

from fiberscope.errors import InputError, listed, quoted
from fiberscope.model.labels import loose_spelling


class Role(Flag):
    COUNT = auto()
    IDENTIFIER = auto()
    TIME = auto()
    MEASUREMENT = auto()
    EFFORT = auto()
    REMARK = auto()  # describes a row, as a family or a comment does
    GROUP = auto()  # each value may be a network of its own
    RELATION = auto()
    HEADING = auto()  # stands above labels
    DESCRIBES = TIME | MEASUREMENT | EFFORT | REMARK
    NEVER_COUNT = IDENTIFIER | TIME | REMARK | GROUP


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_WORDS = {
    Role.IDENTIFIER: _set("id ids index idx key uuid taxid code rowid rownames unnamed"),
    Role.TIME: _set(
        "year yr month week day doy julian hour date time timestamp datetime ts epoch season "
        "jahr annee ano fecha datum"
    ),
    Role.MEASUREMENT: _set(
        "temperature temp humidity wind rain rainfall ph salinity depth elevation elev altitude "
        "alt latitude lat longitude lon long lng easting northing area cover distance dist length "
        "height size mass biomass duration speed age score rating rate ratio proportion percent "
        "probability mean average cost price richness density dbh"
    ),
    Role.EFFORT: _set("effort sampled examined hours minutes nights"),
    Role.REMARK: _set(
        "note notes comment comments remark remarks observer recorder reference description "
        "taxonomy lineage kingdom phylum class order family genus guild lvl rank sex label"
    ),
    Role.GROUP: _set(
        "site plot web network study dataset survey year yr season month period transect habitat "
        "location locality region island country treatment group colony troop school wave round "
        "replicate rep block session chain draw jahr annee ano sitio standort"
    ),
    Role.RELATION: _set("type relation layer interaction behaviour behavior mode"),
    Role.HEADING: _set(
        "source from origin sender row rows plant host site plot sample species taxon taxa zone "
        "node station year name names label labels id otu asv feature group quadrat releve trap "
        "transect individual animal barcode"
    ),
}
_EVENTS = _set(
    "count counts cnt n freq frequency abundance amount quantity qty visits trips flow flows "
    "flights synapses interactions contacts encounters calls messages emails passengers migrants "
    "commuters wins reads records observations occurrences events individuals citations times "
    "anzahl nombre effectif cantidad aantal antal visitas visites besuche abundancia frecuencia "
    "fixed held"
)
_COUNT_FILLERS = _set("of at edge link total sum raw observed")
_COUNTS_ALONE = _set("weight weights w wt value values number num nb nbr total strength")
_NUMBER_OF = _set("n no nb nbr num number")
_NUMBERINGS = _set("no nr number key code")
_LABEL_FILLERS = _set("id name code label species sp spp taxon node level no number")
_METRIC = _set("m km cm mm mg g kg c s h min ha deg dd")
_QUALIFIERS = _METRIC | _set("air water soil body sampling start end consensus tax")
_KNOWN_EFFORT = re.compile(
    r"(num|number|no|n)( of)? \w+ (sampled|examined)|(sampling|trapping|observation) effort|effort"
    r"|sample size|frequency of occurr?ences?|num otus"
)

_COSTS = _set(
    "cost costs distance distances dist length km miles metres meters time minutes duration fare "
    "impedance dissimilarity distanz entfernung distancia"
)
_AXES = {
    "x": _set("x easting east rechtswert xcoord xcor coordx"),
    "y": _set("y northing north hochwert ycoord ycor coordy"),
    "z": _set("z zcoord coordz"),
    "lat": _set("lat latitude latitud breite breitengrad"),
    "lon": _set("lon long lng longitude longitud lange laenge langengrad"),
}
_AXIS_FILLERS = _METRIC | _set(
    "coord coords coordinate coordinates pos position point centroid center centre utm mni decimal "
    "degrees wgs 84 gps geo node stop station site plot zone ft feet um nm n e"
)

# These name the visitors in an edge list, but one visitor in a matrix.
ANIMALS = _set("insect insects bee bees bird birds ant ants")

Says = Literal["nothing", "directed", "bipartite", "little"]
# Words for a source, words for the target that goes with it, and what they say of the kind.
# "little" is for words that have other uses, as a start and an end have.
_ENDS: list[tuple[str, str, Says]] = [
    ("source src from", "target tgt dst dest destination to", "nothing"),
    ("origin orig home residence", "destination dest dst work workplace", "directed"),
    ("sender caller giver donor", "receiver recipient callee taker", "directed"),
    ("pre presynaptic", "post postsynaptic", "directed"),
    ("resource prey", "consumer predator", "directed"),
    (
        "winner dominant actor aggressor attacker initiator groomer",
        "loser subordinate recipient receiver victim groomee target",
        "directed",
    ),
    ("exporter", "importer", "directed"),
    ("citing", "cited", "directed"),
    ("ego nominator respondent", "alter nominee", "directed"),
    (
        "plant flower",
        "pollinator visitor insect animal bee bird ant disperser frugivore herbivore",
        "bipartite",
    ),
    ("host", "parasite parasitoid", "bipartite"),
    ("lower", "higher upper", "nothing"),
    ("site plot sample", "species taxon otu asv", "bipartite"),
    ("start tail", "end head", "little"),
    ("row", "col column", "little"),
    ("u", "v", "little"),
    ("i", "j", "little"),
]
_SORTS_OF_NODES = _set(" ".join(f"{sources} {targets}" for sources, targets, _ in _ENDS)) | _set(
    "tree fruit seed fungus fungi bat mammal fish pest enemy symbiont partner focal subject person "
    "student friend author paper user item customer product neuron airport city who whom"
)


@lru_cache(maxsize=1024)
def words_of(name: str) -> tuple[str, ...]:
    """Split a name such as "FromNodeId" or "n_visits (total)" into small letters and numbers."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[a-z])(?=[A-Z][a-z])", " ", name[:100])
    spaced = re.sub(r"(?i)(?<=[a-z]{2})(node)?id$", lambda end: _unglued(spaced, end), spaced)
    return tuple(re.findall(r"[^\W\d]+|\d+", loose_spelling(spaced)))


def _unglued(name: str, end: re.Match[str]) -> str:
    """Part "sourceid", but not "aphid"."""
    stem = name[: end.start()].casefold()
    return " id" if stem in _WORDS[Role.HEADING] | _SORTS_OF_NODES else end[0]


@lru_cache(maxsize=1024)
def roles(name: str) -> Role:
    """Return what a name says of its column. "Site" has roles; "Site 3" is a label."""
    words, found = words_of(name), Role(0)
    if not words:
        return found
    plain = set(words) - _LABEL_FILLERS - _QUALIFIERS or set(words)
    for role, known in _WORDS.items():
        if plain <= known:
            found |= role
    if words[-1] in _WORDS[Role.MEASUREMENT] or (words[-1] in _METRIC and "weight" in words):
        found |= Role.MEASUREMENT
    if words[-1] in ("id", "ids") or (len(words) > 1 and words[-1] in _NUMBERINGS):
        found |= Role.IDENTIFIER | Role.HEADING
    if not _WORDS[Role.EFFORT].isdisjoint(words) or is_known_effort(name):
        found |= Role.EFFORT
    if found or not _says_count(words):
        return found
    is_share = "%" in name or words[0] in ("relative", "percentage")
    return Role.MEASUREMENT if is_share else Role.COUNT


def _says_count(words: tuple[str, ...]) -> bool:
    plain = [word for word in words if word not in _COUNT_FILLERS] or list(words)
    if len(plain) == 1:
        return plain[0] in _EVENTS or plain[0] in _COUNTS_ALONE
    # "flower_count" and "n_flowers" count something, but not the events on an edge.
    others = {"flower", "flowers", "floral", "plant", "plants", "hosts", "days", "sites", "traps"}
    if not others.isdisjoint(plain) or any(word.isdecimal() for word in plain):
        return False
    is_tally = plain[-1] in ("count", "counts", "freq", "frequency") or plain[0] in _NUMBER_OF
    return (is_tally or set(plain) <= _EVENTS) and _WORDS[Role.MEASUREMENT].isdisjoint(plain)


def is_column_name(name: str) -> bool:
    """Whether a word is one that people write above a column, rather than in it."""
    return bool(roles(name)) or set(words_of(name)) - _LABEL_FILLERS <= _SORTS_OF_NODES


def heads_nodes(name: str) -> bool:
    """Whether a name says what its labels stand for: "OTU ID" does, and "record ID" does not."""
    return not (_WORDS[Role.HEADING] - {"id", "row"}).isdisjoint(words_of(name))


def is_known_effort(name: str) -> bool:
    """Whether a name can only mean how much was sampled."""
    return bool(_KNOWN_EFFORT.fullmatch(" ".join(words_of(name))))


def names_a_cost(name: str) -> bool:
    """Whether a name is one such as "distance" or "travel_time (min)"."""
    return not _COSTS.isdisjoint(words_of(name))


def axis_of(name: str) -> str | None:
    """Return the coordinate that a name such as "POINT_X" or "decimalLatitude" stands for."""
    words = set(words_of(name)) - _AXIS_FILLERS
    return next((axis for axis, known in _AXES.items() if words and words <= known), None)


def named_ends(names: Sequence[str]) -> list[tuple[int, int, Says]]:
    """Return the positions of each source and its target, and what the names say of the kind."""
    if len(names) > 100:
        return []
    words = [
        () if roles(name) & (Role.COUNT | Role.TIME | Role.MEASUREMENT) else words_of(name)
        for name in names
    ]
    found: dict[tuple[int, int], Says] = {}
    for sources, targets, says in _ENDS:
        pairs = {
            (i, j): rest
            for (i, rest), (j, other) in product(_having(sources, words), _having(targets, words))
            if i != j and rest == other and (says != "little" or rest or len(names) <= 4)
        }
        # "plant, visitor" beats "plant family, visitor family".
        found |= dict.fromkeys([pair for pair, rest in pairs.items() if not rest] or pairs, says)
    return [(i, j, says) for (i, j), says in found.items()]


def _having(wanted: str, names: list[tuple[str, ...]]) -> list[tuple[int, set[str]]]:
    """Return the names that hold one of the words, each with what else it says."""
    forms = {form for word in wanted.split() for form in (word, f"{word}s")}
    found = [
        (k, set(words) - forms - _LABEL_FILLERS)
        for k, words in enumerate(names)
        if forms.intersection(words)
    ]
    # "Plant 1", "Bee A" and "Bee J" are labels, and so is "species rich".
    stands_alone = bool(forms & _LABEL_FILLERS) or len(wanted) == 1
    return [
        (k, rest)
        for k, rest in found
        if not (rest and stands_alone) and all(len(w) > 1 and w.isalpha() for w in rest)
    ]


def are_peers(first: str, second: str) -> bool:
    """Whether two names differ only as "bird1" and "bird2" do, and so give no direction."""
    (*stem, last), (*other_stem, other_last) = words_of(first) or [""], words_of(second) or [""]
    is_default = stem in ([], ["v"], ["x"], ["var"], ["col"], ["column"])
    return stem == other_stem and last + other_last in ("12", "ab", "ij") and not is_default


def find(wanted: object, names: Sequence[str]) -> int | None:
    """Find a name, ignoring letter case unless that matters."""
    text = str(wanted).strip()
    for same in (text.__eq__, lambda name: name.strip().casefold() == text.casefold()):
        if found := [k for k, name in enumerate(names) if same(name)]:
            return found[0]
    return None


def choose(wanted: object, names: Sequence[str], what: str) -> int:
    """Return the position of a column or sheet given by name, or by position counted from 0."""
    found = None if isinstance(wanted, Integral) else find(wanted, names)
    if found is None and re.fullmatch(r"\d{1,9}", str(wanted)) and int(str(wanted)) < len(names):
        found = int(str(wanted))
    if found is None:
        raise InputError(f"There is no {what} {quoted(wanted)}. Choose from {listed(names)}.")
    return found
