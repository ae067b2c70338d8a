import signal

import pytest

from cogarch import Agent, Sampling, Simulator, WorldError


class Tank(Simulator):
    """Fill it to exactly 7. It keeps one dict of percepts, and changes that in place."""

    trouble, calls = None, 0

    def reset(self):
        self.gauge = {"level": 0}

    def offer(self):
        return {2: self.gauge, 3: self.gauge}

    def step(self, litres):
        self.gauge["level"] += litres
        self.calls += 1
        if self.trouble and self.calls == 4:
            self.trouble()

    def status(self):
        level = self.gauge["level"]
        return "playing" if level < 7 else "solved" if level == 7 else "lost"


class SavedTank(Tank):
    def save(self):
        return self.gauge["level"]

    def restore(self, level):
        self.gauge["level"] = level


class LeakyTank(SavedTank):
    chance = True

    def step(self, litres):
        super().step(litres - (self.dice.random() < 0.1))

    def earned(self):
        return 10 * (self.status() == "solved") - 1


def fail():
    raise ZeroDivisionError


def interrupt():
    signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize("kind", [SavedTank, LeakyTank])
def test_between_real_steps_it_stands_where_the_agent_is(kind):
    agent, tank, levels = Agent(sampling=Sampling(3_000)), kind(), []
    agent.listen("after_decision", lambda _: levels.append((tank.save(), tank.state.saved)))
    assert agent.solve(tank).solved
    assert all(level == real for level, real in levels)
    assert agent.evaluate(tank, 20).ties == 0


@pytest.mark.parametrize("kind", [SavedTank, LeakyTank])
@pytest.mark.parametrize(
    ("trouble", "error"), [(fail, ZeroDivisionError), (interrupt, KeyboardInterrupt)]
)
def test_it_is_put_back_after_trouble_and_the_run_goes_on(kind, trouble, error):
    agent, tank = Agent(sampling=Sampling(3_000)), kind()
    tank.trouble = trouble
    with pytest.raises(error):
        agent.solve(tank)
    assert tank.gauge == {"level": 0}
    episode = agent.run()
    assert episode.over
    assert agent.evaluate(SavedTank(), 1).mean_return == 1


def test_one_that_cannot_be_saved_takes_only_real_steps():
    agent, tank = Agent(), Tank()
    episodes = [agent.solve(tank) for _ in range(15)]
    assert tank.calls == sum(len(episode.steps) for episode in episodes)
    assert episodes[-1].solved
    assert agent.evaluate(tank, 5).mean_return == 1


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"save": SavedTank.save}, "no `restore`"),
        ({"restore": SavedTank.restore}, "no `save`"),
        ({"status": lambda _: "won"}, "status gave 'won'"),
        ({"offer": lambda _: [2, 3]}, "offer must give"),
        ({"save": lambda self: self.gauge, "restore": print}, "not hashable"),
    ],
)
def test_a_faulty_simulator_is_told_why(methods, message):
    with pytest.raises(WorldError, match=message):
        Agent().solve(type("Faulty", (Tank,), methods)())
