"""Result tables, intervals and comparisons, made from stored fits."""
