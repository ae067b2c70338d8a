"""Episodic memory: records the top state, and serves the commands on each `^epmem` link."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from typing import Any, Final

from cogarch.engine.engine import Engine
from cogarch.engine.states import State, target_of
from cogarch.modules.epmem_cues import CueReader, command_of, numbers, reachable
from cogarch.modules.epmem_recorder import Recorder
from cogarch.modules.forgetting import Forgetting
from cogarch.modules.retrieval import (
    Answer,
    Exchange,
    by_attribute,
    loaded_exchanges,
    saved_exchanges,
)
from cogarch.modules.settings import EpisodicSettings, Home
from cogarch.modules.smem import Semantic
from memories.episodic import NO_CHILD, ROOT, EpisodicStore
from memories.episodic_cue import EpisodicCue
from memories.episodic_query import EpisodeMatch, EpisodeSearch
from memories.symbols import Identifier, Real, Symbol
from memories.working import Element

QUERIES_KEPT: Final = 100


class EpisodicQuery:
    """A past query, and the episode that won, if any."""

    def __init__(self, decision: int, cue: EpisodicCue, match: EpisodeMatch | None) -> None:
        self.decision: Final = decision
        self.cue: Final = cue
        self.match: Final = match


class Episodic:
    """The module."""

    def __init__(self, engine: Engine) -> None:
        self.engine: Final = engine
        self.settings = EpisodicSettings()
        self.home = Home("epmem")
        self.store = EpisodicStore()
        self.recorder = Recorder(self.store)
        self.exchanges: dict[State, Exchange] = {}
        self.last_output = 0  # the newest timetag seen on the output link
        self.queries: deque[EpisodicQuery] = deque(maxlen=QUERIES_KEPT)
        self.counts = {"retrievals": 0, "queries": 0, "nexts": 0, "prevs": 0}

    def hooks(self) -> dict[str, Callable[..., object]]:
        if not self.settings.learning:
            return {"reset": self.restart} if self.store.count else {}
        return {
            "changes": self.note_changes,
            "episodic" if self.settings.phase == "output" else "decision": self.serve,
            "removal": self.forget_state,
            "reset": self.restart,
        }

    def save(self) -> object:
        """A copy has the store to itself, and no file."""
        progress = [self.recorder.save(), saved_exchanges(self.exchanges), self.last_output]
        return [self.settings, self.store, self.counts, progress]

    def load(self, saved: Any) -> None:
        self.settings, self.store, self.counts, (recorder, exchanges, self.last_output) = saved
        self.recorder = Recorder(self.store)
        self.recorder.load(recorder)
        self.exchanges = loaded_exchanges(exchanges)

    def configure(self) -> None:
        """Follow a change of settings."""
        if not self.settings.learning:
            self.recorder.restart()  # it will miss the changes from now on
        self.engine.attach("epmem", self)

    def adopt(self, store: EpisodicStore) -> None:
        """Go on with this store."""
        self.store, self.recorder = store, Recorder(store)
        self.queries.clear()
        self.show_present()

    def has_learned(self) -> bool:
        return self.store.count > 0

    def start_afresh(self) -> None:
        self.adopt(EpisodicStore())

    def clear(self) -> None:
        self.start_afresh()

    def restart(self) -> None:
        self.exchanges, self.last_output = {}, 0
        self.reopen()

    def reopen(self) -> None:
        """`epmem --init`, which keeps the episodes only under `append` or in the user's file."""
        self.adopt(self.store if self.settings.append or self.home.opened else EpisodicStore())

    def forget_state(self, state: State) -> None:
        self.exchanges.pop(state, None)

    def note_changes(self, added: list[Element], removed: list[Element]) -> None:
        self.recorder.note(added, removed)

    def serve(self) -> None:
        """Record an episode if one is due, and then answer the commands that are new."""
        if self.is_due():
            self.record()
        changed = False
        for state in reversed(self.engine.stack.states):
            link, exchange = target_of(state.links["epmem"][1]), self.exchanges.get(state)
            if exchange is None:
                if link.first_element is None:
                    continue
                exchange = self.exchanges[state] = Exchange()
            if exchange.is_new(0, reachable(link)):
                changed = True
                exchange.withdraw(self.engine)
                if link.first_element is not None:
                    answer = Answer(self.engine, state, "epmem", link.elements)
                    self.obey(by_attribute(link.elements), exchange, answer)
                    answer.show(exchange)
        if changed:
            self.engine.memories.settle()

    def is_due(self) -> bool:
        settings = self.settings
        if settings.force != "off":
            force, settings.force = settings.force, "off"
            return force == "remember"
        if settings.trigger != "output":
            return settings.trigger == "dc"
        seen = self.last_output
        for element in self.engine.output_link.elements:
            if element.preference is not None:
                self.last_output = max(self.last_output, element.timetag)
        return self.last_output > seen

    def record(self) -> None:
        self.engine.memories.take_in_changes()
        self.recorder.record(self.engine.top_state, self.settings.exclusions)
        if "epmem" in self.engine.session.traced:
            self.engine.session.say(f"New episodic memory recorded for time {self.store.count}.")
        self.show_present()

    def show_present(self) -> None:
        working, stack = self.engine.working, self.engine.stack
        stack.present_episode = self.store.count + 1
        for state in reversed(stack.states):
            links = state.links["epmem"]
            if links[3].value != stack.present_episode:
                working.remove(links[3])
                links[3] = working.add(target_of(links[0]), "present-id", stack.present_episode)

    def obey(self, words: dict[Symbol, list[Symbol]], exchange: Exchange, answer: Answer) -> None:
        command = command_of(words)
        if command == "bad-cmd":
            answer.say("status", "bad-cmd")
        elif command == "query":
            self.answer_query(words, exchange, answer)
        elif command == "retrieve":
            self.counts["retrievals"] += 1
            self.install(numbers(words, command)[0], exchange, answer)
        else:
            self.counts["nexts" if command == "next" else "prevs"] += 1
            step = 1 if command == "next" else -1
            self.install(exchange.episode and exchange.episode + step, exchange, answer)
            answer.say("success" if exchange.episode else "failure", words[command][0])

    def query(self, cue: EpisodicCue) -> EpisodeMatch | None:
        """Return the best episode for a cue."""
        self.counts["queries"] += 1
        match = EpisodeSearch(self.store, cue, self.settings.graph_match).run()
        self.queries.append(EpisodicQuery(self.engine.control.decisions, cue, match))
        return match

    def weight_of(self, element: Element) -> float:
        """Return a cue element's activation, in the next cycle if this one's uses are counted."""
        wma = self.engine.modules.get("wma")
        if not isinstance(wma, Forgetting):
            return 1.0
        strength = wma.strength(element, math.e, int(self.settings.phase == "output"))
        return math.log(strength) if strength > 0 else -1e9

    def answer_query(
        self, words: dict[Symbol, list[Symbol]], exchange: Exchange, answer: Answer
    ) -> None:
        reader = CueReader(None if self.settings.balance == 1 else self.weight_of)
        cue = reader.read(words)
        answer.grounds += reader.elements
        match = self.query(cue)
        for subject in words["query"] + words.get("neg-query", []):
            answer.say("failure" if match is None else "success", subject)
        if match is None:
            return
        perfect = sum([leaf.weight for leaf in cue.leaves if not leaf.negated], 0.0)
        answer.say("cue-size", len(cue.leaves))
        answer.say("match-cardinality", match.cardinality())
        answer.say("match-score", Real(match.score))
        answer.say("normalized-match-score", Real(match.score / perfect if perfect else 0.0))
        if self.settings.graph_match:
            answer.say("graph-match", int(match.mapping is not None))
        instances = self.install(match.episode, exchange, answer)
        if match.mapping is not None:
            mapping = answer.new_identifier("M")
            answer.say("mapping", mapping)
            for node, place in match.mapping.items():
                assert isinstance(node.owner, Identifier)
                pair = answer.new_identifier("N")
                answer.about.append((mapping, "node", pair))
                answer.about.append((pair, "cue", node.owner))
                answer.about.append((pair, "retrieved", instances[place]))

    def install(self, episode: int, exchange: Exchange, answer: Answer) -> dict[int, Identifier]:
        """Put a copy of the episode in working memory. Return its identifiers, by node."""
        exchange.episode = episode if 0 < episode <= self.store.count else 0
        if not exchange.episode:
            answer.say("retrieved", "no-memory")
            return {}
        instances = {ROOT: answer.new_identifier("R")}
        answer.say("retrieved", instances[ROOT])
        answer.say("memory-id", episode)
        answer.say("present-id", self.store.count + 1)
        for fact in self.store.episode(episode):
            value: Symbol = fact.value
            if fact.child != NO_CHILD:
                if fact.child not in instances:
                    name = fact.attribute if isinstance(fact.attribute, str) else "E"
                    instance = instances[fact.child] = answer.new_identifier(name)
                    instance.lti = self.if_known(fact.lti_at(episode))
                value = instances[fact.child]
            answer.content.append((instances[fact.parent], fact.attribute, value))
        return instances

    def if_known(self, lti: int) -> int:
        smem = self.engine.modules.get("smem") if lti else None
        return lti if isinstance(smem, Semantic) and lti in smem.store.memories else 0


def episodic(engine: Engine) -> Episodic:
    """Return the engine's episodic memory. It is attached, and off, when first asked for."""
    module = engine.modules.get("epmem")
    if not isinstance(module, Episodic):
        module = Episodic(engine)
        engine.attach("epmem", module)
    return module
