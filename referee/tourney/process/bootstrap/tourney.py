"""Replaces itself with the real package `tourney`, without putting the packages beside that on the path."""

import os
import sys
from importlib.util import module_from_spec, spec_from_file_location

_package = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
_spec = spec_from_file_location("tourney", os.path.join(_package, "__init__.py"))
assert _spec and _spec.loader
sys.modules["tourney"] = module_from_spec(_spec)
_spec.loader.exec_module(sys.modules["tourney"])
