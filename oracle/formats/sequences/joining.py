"""A model and a file of observations, joined into a problem for each sequence."""

import itertools
from functools import partial

from ...base import limits
from ...base.errors import InputError, located
from ...base.files import Location, display_name, read_counted
from ...model.building.model import Model
from ...model.checked import CheckedProblem
from ..foreign import named_for_what_it_is
from ..readings import Reading
from ..source import Source
from .alphabet import Alphabet
from .found import Sequences
from .reading import read_sequences, sequence_counter


def observed(model: Model, path: Location) -> tuple[list[CheckedProblem], Reading[Sequences]]:
    sample = model.sample
    n_symbols = len(sample.by_symbol.keys)
    alphabet = Alphabet(sample.symbols, n_symbols, sample.base or 0, sample.missing, model.symbols_have_order)
    source = Source(read_counted(path, limits.SEQUENCES, partial(sequence_counter, alphabet=alphabet)))
    with located(display_name(path)):
        try:
            reading = read_sequences(source, alphabet)
        except InputError as error:
            raise named_for_what_it_is(source, "observations", error) from None
        named = itertools.zip_longest(reading.value.indices, reading.value.names or [])
        return [model.observing(indices, name) for indices, name in named], reading
