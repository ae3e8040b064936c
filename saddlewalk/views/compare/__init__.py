"""The figures and tables of the Compare page, one module for each of its tools."""
