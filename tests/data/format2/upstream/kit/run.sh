echo stir
