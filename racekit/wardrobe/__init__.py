"""Human armour onto a race: finding the pieces, refitting them on all cores, and making assets and items of them."""
