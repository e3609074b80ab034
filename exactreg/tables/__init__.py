"""Tables, figures and drawings for papers."""
