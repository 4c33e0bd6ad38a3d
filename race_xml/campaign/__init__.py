"""A race in the campaign: turned cultures, heroes, clans, taverns and bands, and the troops that saves still need."""
