"""A multilayer perceptron as a surface: one coordinate for each weight."""

from surfaces.network.surface import Network

__all__ = ["Network"]
