"""Small programs, and ways to look at an engine, for the engine's tests."""

from cogarch.engine import Engine
from cogarch.language import load, read_text

COUNTER = """
sp {start (state <s> ^superstate nil -^count) --> (<s> ^operator <o> +) (<o> ^name start)}
sp {start*apply (state <s> ^operator.name start) --> (<s> ^count 0)}
sp {add (state <s> ^count <n>) --> (<s> ^operator <o> +) (<o> ^name add ^from <n>)}
"""
ADD = "sp {add*apply (state <s> ^operator.from <n>) --> (<s> ^count <n> - (+ <n> 1))}"
ADD_BELOW = """
sp {add*below (state <s> ^superstate <t>) (<t> ^operator.from <n>) --> (<t> ^count <n> - (+ <n> 1))}
"""
TIE = """
sp {both (state <s> ^superstate nil) --> (<s> ^operator <a> + <b> +) (<a> ^name a) (<b> ^name b)}
"""


def engine_for(text, **options):
    engine = Engine(**options)
    load(engine, read_text(text.replace("sp {", "\nsp {")))
    return engine


def values(identifier, attribute):
    return [element.value for element in identifier.elements if element.attribute == attribute]


def history(engine):
    return [decision.impasse or decision.name for decision in engine.trace]
