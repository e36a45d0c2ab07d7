"""These builders read other people's queries: public sets, and a user's logged cases."""
