"""The cases of the section `interface`, by subject."""
