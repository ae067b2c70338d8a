"""What hangs on the decision cycle. Each is a `cogarch.engine.Module`."""
