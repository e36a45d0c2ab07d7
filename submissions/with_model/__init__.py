"""These runs need a language model: it answers questions, or works as an agent."""
