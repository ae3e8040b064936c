"""From a formula's text to NumPy functions for its value, gradient and Hessian."""

from surfaces.formula.parse import FormulaError
from surfaces.formula.surface import FormulaSurface

__all__ = ["FormulaError", "FormulaSurface"]
