"""The +roll commands: a request in, a reply out. Whatever they keep goes through the context."""
