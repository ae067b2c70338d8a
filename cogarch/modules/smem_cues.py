"""Reading the command on an `^smem` link: which it is, and the cue of a query."""

from __future__ import annotations

from typing import Final

from cogarch.modules.retrieval import augmentations
from memories.semantic import LongTerm, SemanticStore
from memories.semantic_query import COMPARISONS, EXTREMES, Feature, SemanticCue
from memories.symbols import Identifier, Real, Symbol
from memories.working import Element

# What may stand beside each command.
COMPANIONS: Final = {
    "query": ["neg-query", "math-query", "prohibit", "depth", "link-to-ltm"],
    "retrieve": ["depth", "link-to-ltm"],
    "store": ["depth"],
    "store-new": ["depth", "link-to-new-ltm"],
    "prohibit": ["depth"],
}
REPEATABLE: Final = ["store", "store-new", "prohibit", "depth"]


def kind_of(words: dict[Symbol, list[Symbol]]) -> str:
    """Return the command that these attributes and values make up, or else bad-cmd."""
    for kind, companions in COMPANIONS.items():
        if kind in words:
            for word, values in words.items():
                if word != kind and word not in companions:
                    return "bad-cmd"
                if len(values) > 1 and word not in REPEATABLE:
                    return "bad-cmd"
                for value in values:
                    if not suits(word, value):
                        return "bad-cmd"
            return kind
    return "bad-cmd"


def suits(word: Symbol, value: Symbol) -> bool:
    if word == "depth":
        return isinstance(value, int)
    if word == "link-to-ltm" or word == "link-to-new-ltm":
        return value == "yes" or value == "no"
    return isinstance(value, Identifier) and (word != "prohibit" or value.lti != 0)


def cue_of(
    words: dict[Symbol, list[Symbol]], store: SemanticStore, grounds: list[Element]
) -> SemanticCue:
    """Return a query's cue, and add its elements to `grounds`. Nothing fits a malformed one."""
    cue = SemanticCue()
    wanted = augmentations(words["query"][0])
    unwanted = augmentations(words["neg-query"][0]) if "neg-query" in words else []
    grounds += wanted + unwanted
    cue.wanted, cue.unwanted = features(wanted, store), features(unwanted, store)
    well_formed = 0 < len(cue.wanted) == len(wanted)
    for element in augmentations(words["math-query"][0]) if "math-query" in words else []:
        well_formed = add_tests(cue, element) and well_formed
    return cue if well_formed else SemanticCue()


def features(elements: list[Element], store: SemanticStore) -> list[Feature]:
    """An identifier stands for its long-term memory or, if it has none, for any value."""
    found: list[Feature] = []
    for element in elements:
        attribute, value = element.attribute, element.value
        if isinstance(attribute, Identifier):
            continue
        if not isinstance(value, Identifier):
            found.append((attribute, value))
        elif value.lti:
            found.append((attribute, store.memories.get(value.lti) or LongTerm(value.lti)))
        else:
            found.append((attribute, None))
    return found


def add_tests(cue: SemanticCue, element: Element) -> bool:
    """Add what a math-query asks of one attribute. Say whether that is well formed."""
    attribute, tests = element.attribute, augmentations(element.value)
    if isinstance(attribute, Identifier) or not tests:
        return False
    for test in tests:
        name, bound = str(test.attribute), test.value
        if name in COMPARISONS:
            if not isinstance(bound, (int, Real)):
                return False
            cue.comparisons.append((attribute, COMPARISONS[name], bound))
        elif name in EXTREMES:
            if EXTREMES[name] in [relation for _, relation in cue.extremes]:
                return False
            cue.extremes.append((attribute, EXTREMES[name]))
    return True
