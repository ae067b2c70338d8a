"""Kinds of option that many commands have."""

from typing import Annotated

from cyclopts import Parameter, validators

Flag = Annotated[bool, Parameter(negative=())]  # with no --no-... beside it
JsonFlag = Annotated[Flag, Parameter(name="--json")]
Count = Annotated[int, Parameter(validator=validators.Number(gte=1))]
CountOrZero = Annotated[int, Parameter(validator=validators.Number(gte=0))]
