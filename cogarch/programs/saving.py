"""A policy as ordinary Soar: percepts mark the operators, votes score them, the top ones win."""

from __future__ import annotations

from collections.abc import Iterator

from cogarch.knowledge.export import GREEDY, MANY_WAVES
from cogarch.knowledge.translation import PROPOSED, Translation
from cogarch.language import parse, show, show_symbol
from cogarch.programs.graphs import WORDS
from cogarch.programs.relations import Relations
from learners.relational.definitions import Definition
from learners.relational.playing import Clause, Policy
from learners.relational.universe import Signature
from learners.relational.wording import in_words, name_of

SCALE = 10  # a policy's numbers are tenths, and sums of integers are exact
MANY = 20  # values, as a guess for the matcher
IN_ANY_STATE = "(state <s> ^superstate nil) (state <c> ^operator <o> +)"
# Only while none is selected, or an operator that takes several steps could lose its place.
BY_WORST = """
sp {search*equals (state <s> ^superstate ^operator <o> +) --> (<s> ^operator <o> =)}
sp {search*list-scores (state <s> ^operator <o> +) (<o> ^search-score <n>)
    --> (<s> ^search-score <n>)}
sp {search*avoid-lower (state <s> ^operator <o> + -^operator ^search-score > <n>)
    (<o> ^search-score <n>) --> (<s> ^operator <o> <)}
"""
# Numbers count only among the operators that the program's own preferences leave.
BY_NUMBER = """
sp {search*equals (state <s> ^superstate ^operator <o> +) --> (<s> ^operator <o> = 0)}
sp {search*prefer (state <s> ^operator <o> +) (<o> ^search-score <n>)
    --> (<s> ^operator <o> = <n>)}
"""


def as_soar(policy: Policy, relations: Relations, opinionated: bool, nested: bool) -> str:
    """Return the rules, for a program that may have preferences, or choices in substates."""
    translation = Translation(relations, proposed=IN_ANY_STATE if nested else PROPOSED)
    names: dict[Definition, str] = {}
    for definition in dict.fromkeys(d for clause in policy for d, _ in clause.conditions):
        arguments = [*map(str, relations.operators[definition.operators[0].name].attributes)]
        names[definition] = f"search-{len(names) + 1}-{name_of(definition, arguments)}"
        translation.add(names[definition], definition, in_words(definition, arguments))
    ranked, votes = sorted(policy.items(), key=lambda pair: -pair[1]), list[str]()
    for name, (_, attributes, _) in relations.operators.items():
        operator = Signature(name, len(attributes))
        own = [pair for pair in ranked if operator in pair[0].operators]
        given = f"{translation.proposed} {relations.named(name)}"
        votes += _votes(f"search*{name}", given, own, names)
    text = "\n".join([*votes, BY_NUMBER if opinionated else BY_WORST, *translation.rules])
    rules = parse(f"{text}\n{relations.dictionary() if WORDS in text else ''}", "<learned>")
    settings = GREEDY * opinionated + MANY_WAVES * bool(translation.chains)
    for attribute in (*relations.plural(), *translation.marks):
        settings += f"production optimize-attribute {show_symbol(attribute)} {MANY}\n"
    return "\n\n".join(filter(None, [_summary(ranked, relations), settings, *map(show, rules)]))


def _summary(ranked: list[tuple[Clause, float]], relations: Relations) -> str:
    """Return the policy in words, as a comment."""
    lines = ["The operator whose numbers add up to the most is taken."]
    for clause, number in ranked:
        arguments = [*map(str, relations.operators[clause.operators[0].name].attributes)]
        option = f"{' or '.join(each.name for each in clause.operators)}({', '.join(arguments)})"
        tests = "; and ".join(in_words(d, arguments, holds) for d, holds in clause.conditions)
        lines.append(f"{number:+5g}  {option} {f'if {tests}' if tests else 'always'}")
    return "\n".join(f"# {line}" for line in "\n".join(lines).splitlines())


def _votes(
    stem: str, given: str, clauses: list[tuple[Clause, float]], names: dict[Definition, str]
) -> Iterator[str]:
    """Yield the rules that give one operator its score."""
    base, votes = 0, list[str]()
    for clause, number in clauses:
        if not clause.conditions:
            base += round(SCALE * number)
            continue
        tests = " ".join(
            f"(<o> {'' if holds else '-'}^{show_symbol(names[definition])} true)"
            for definition, holds in clause.conditions
        )
        votes.append(vote := f"search-vote-{len(votes) + 1}")
        for title, conditions, points in (
            ("", tests, SCALE * number),
            ("*else", f"-{{{tests}}}", 0),
        ):
            name = show_symbol(f"{stem}*{len(votes)}{title}")
            yield f"sp {{{name} {given} {conditions} --> (<o> ^{vote} {round(points)})}}"
    read = "".join(f" (<o> ^{vote} <v{n}>)" for n, vote in enumerate(votes, 1))
    total = f"(+ {base}{''.join(f' <v{n}>' for n in range(1, len(votes) + 1))})" if votes else base
    yield f"sp {{{show_symbol(stem + '*score')} {given}{read} --> (<o> ^search-score {total})}}"
