"""Looking inside: stepping, views of the memories, why and why not, and pictures.

docs/workbench.md is the guide. `Picture`, `tag` and `shapes` are for worlds that draw themselves.
"""

from cogarch.common.markup import Markup, joined, tag
from cogarch.workbench import picture as shapes
from cogarch.workbench.agents import episode_view, explain_present
from cogarch.workbench.bench import Workbench
from cogarch.workbench.decisions import Candidate, Say, Why
from cogarch.workbench.graphs import latest_space, space_graph, space_picture
from cogarch.workbench.layout import draw_graph
from cogarch.workbench.matches import WhyNot
from cogarch.workbench.picture import Picture
from cogarch.workbench.rule_views import explain_rule, rule_picture, rule_text, rules_view
from cogarch.workbench.shell import Shell
from cogarch.workbench.steps import explain_step, told
from cogarch.workbench.view import View

__all__ = [
    "Candidate",
    "Markup",
    "Picture",
    "Say",
    "Shell",
    "View",
    "Why",
    "WhyNot",
    "Workbench",
    "draw_graph",
    "episode_view",
    "explain_present",
    "explain_rule",
    "explain_step",
    "joined",
    "latest_space",
    "rule_picture",
    "rule_text",
    "rules_view",
    "shapes",
    "space_graph",
    "space_picture",
    "tag",
    "told",
]
