"""Everything that goldlabel does, apart from its screens and its SQL."""
