"""`cupdisc review`: the server, and the modules that make the report's page an editor."""
