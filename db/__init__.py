"""All SQL: the connection, migrations, and a module for each group of tables."""
