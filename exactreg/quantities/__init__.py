"""The register of quantities, and formulas over it."""
