"""Everything that goldlabel does, apart from its screens and its SQL."""

VERSION = "0.1.0"
