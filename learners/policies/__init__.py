"""Short policies: a few weighted rules, whose softmax favours the best options."""
