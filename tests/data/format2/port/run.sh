echo stir twice
