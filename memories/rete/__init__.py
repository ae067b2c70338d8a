"""The Rete: it keeps every partial match, so that a change costs only what it touches.

order    puts a rule's conditions in a good order
plan     turns them into steps, in which each variable is a place in a partial match
alpha    sorts elements by their constant attribute and value
tokens   partial matches
nodes    memories of tokens, joins and negations
network  builds and shares the nodes, and passes changes to them
"""
